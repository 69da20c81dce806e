import type { AnyNode } from 'acorn';
import type { Callback } from '../library/parameters.ts';
import { staticKey, withoutParentheses } from './literals.ts';
import { emitTruth } from './operators.ts';
import { emitField, emitItem } from './paths.ts';
import type { Code, Program } from './program.ts';

export function emitArrow(argument: AnyNode, callback: Callback, program: Program): Code {
  const node = withoutParentheses(argument);
  const { given, fewest, isTest } = callback;
  const form = `(${given.join(', ')}) => …`;
  if (node.type === 'Identifier' && node.name === 'Boolean') {
    return program.fault('nothing is coerced to true or false; write item => item != null', node);
  }
  if (node.type !== 'ArrowFunctionExpression' || node.async) {
    const example = node.type === 'Identifier' && fewest === 0 ? `item => ${node.name}(item)` : form;
    return program.fault(`expected an arrow function, such as ${example}`, node);
  }
  if (node.params.length > given.length || node.params.length < fewest) {
    program.fault(`this function is called as ${form}`, node);
  }
  const { params, body } = node;
  if (body.type === 'BlockStatement') {
    return program.fault('there are no statements; write item => value, or item => ({ … }) for an object', body);
  }
  return program.arrow(() => {
    const locals = new Map(program.locals);
    const bindings: Code[] = [];
    const parameters = params.map((pattern) => {
      const parameter = program.parameter();
      bindings.push(...bind(pattern, parameter, locals, program));
      return parameter;
    });
    program.locals = locals;
    const result = isTest ? emitTruth(body, program) : program.emit(body);
    return { parameters, body: `(${[...bindings, result].join(', ')})` };
  });
}

/** Gives the names in a parameter their variables, and returns the assignments that take `value` apart. */
function bind(pattern: AnyNode, value: Code, locals: Map<string, Code>, program: Program): Code[] {
  const bindPart = (part: AnyNode, code: Code) => {
    const variable = program.variable();
    return [`${variable} = ${code}`, ...bind(part, variable, locals, program)];
  };
  const refuse = (node: AnyNode) => [program.fault('a parameter is a name, [a, b] or { a, b }', node)];
  switch (pattern.type) {
    case 'Identifier':
      locals.set(pattern.name, value);
      return [];
    case 'ArrayPattern':
      return pattern.elements.flatMap((part, index) =>
        part ? bindPart(part, emitItem(value, String(index), program)) : [],
      );
    case 'ObjectPattern':
      return pattern.properties.flatMap((property) => {
        if (property.type !== 'Property') return refuse(property);
        const name = staticKey(property);
        return name === undefined ? refuse(property) : bindPart(property.value, emitField(value, name, program));
      });
    case 'AssignmentPattern':
      bind(pattern.left, value, locals, program);
      return [program.fault('a parameter has no default; write "??" where it is used', pattern)];
    default:
      return refuse(pattern);
  }
}

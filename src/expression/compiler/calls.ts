import type { AnyNode, CallExpression, MemberExpression } from 'acorn';
import { nearest, unknown } from '../../source/suggest.ts';
import { functionNamed, methodsNamed } from '../catalog.ts';
import { mismatch, type Overloads } from '../library/definition.ts';
import { emitArguments } from './arguments.ts';
import { callHabit, hostObjects, methodHabit } from './habits.ts';
import { withoutParentheses } from './literals.ts';
import { staticName } from './paths.ts';
import type { Code, Program } from './program.ts';

export function emitCall(node: CallExpression, program: Program): Code {
  const callee = withoutParentheses(node.callee);
  if (callee.type === 'MemberExpression') return emitMethodCall(node, callee, program);
  if (callee.type !== 'Identifier') return program.fault('only a function or a method can be called', callee);
  const definition = functionNamed.get(callee.name);
  if (!definition) return abandon(unknownFunction(callee.name), callee, node.arguments, program);
  return emitInvocation([definition], node.arguments, node, program);
}

function emitMethodCall(node: CallExpression, callee: MemberExpression, program: Program): Code {
  const { object, property } = callee;
  const name = staticName(callee);
  if (name === undefined) return program.fault('the name of a method cannot be computed', property);
  if (object.type === 'Identifier' && hostObjects.has(object.name) && !program.locals.has(object.name)) {
    return abandon(unknownGlobal(object.name, name), object, node.arguments, program);
  }
  const matches = functionNamed.get('matches');
  if (matches && name === 'test' && object.type === 'Literal' && object.regex && node.arguments.length === 1) {
    return emitInvocation([matches], [...node.arguments, object], node, program);
  }
  const operands = [object, ...node.arguments];
  const overloads = methodsNamed.get(name);
  if (!overloads) return abandon(unknownMethod(name, program.source(object)), property, operands, program);
  return emitInvocation(overloads, operands, node, program);
}

/**
 * Each call gets a small function of its own, which tests the types and runs the overload that fits.
 * The engine inlines both, since at each site they are constants.
 */
function emitInvocation(overloads: Overloads, operands: AnyNode[], node: CallExpression, program: Program): Code {
  const [first] = overloads;
  const required = first.parameters.filter(({ optional, rest }) => !optional && !rest).length;
  const most = first.parameters.at(-1)?.rest ? Number.POSITIVE_INFINITY : first.parameters.length;
  if (operands.length < required || operands.length > most) {
    const fault = `too ${operands.length > most ? 'many' : 'few'} arguments; write ${first.signature}`;
    return abandon(fault, { start: node.callee.end }, operands, program);
  }
  const values = emitArguments(overloads, operands, node, program);
  const names = values.map((_, index) => `a${index}`);
  const site = program.site(node, ...operands);
  const branches = overloads.map(({ parameters, run, needsClock }) => {
    const tests = parameters.slice(0, names.length).map(({ accepts, optional }, index) => {
      const test = program.call(accepts, `a${index}`);
      return optional ? `(a${index} === null || ${test})` : test;
    });
    const given = names.map((name, index) => (parameters[index]?.optional ? `${name} ?? undefined` : name));
    return `${tests.join(' && ') || 'true'} ? ${program.call(run, ...(needsClock ? ['clock'] : []), ...given)} : `;
  });
  const otherwise = program.call(mismatch, program.constant(overloads), `[${names.join(', ')}]`, site);
  const invoke = program.guarded(first.needsClock ? [...names, 'clock'] : names, branches.join('') + otherwise, site);
  if (!first.isMethod) return `${invoke}(${[...values, ...(first.needsClock ? ['scope.$clock()'] : [])].join(', ')})`;
  // As after `?.`, the arguments of a method of null are not evaluated.
  const receiver = program.variable();
  return `((${receiver} = ${values[0]}) === null ? null : ${invoke}(${[receiver, ...values.slice(1)].join(', ')}))`;
}

/** Reports a call that cannot be made, and still checks its operands. */
function abandon(message: string, at: { start: number }, operands: AnyNode[], program: Program): Code {
  for (const operand of operands) {
    const needsCallee = operand.type === 'ArrowFunctionExpression' || (operand.type === 'Literal' && operand.regex);
    if (!needsCallee) program.emit(operand.type === 'SpreadElement' ? operand.argument : operand);
  }
  return program.fault(message, at);
}

function unknownFunction(name: string): string {
  const method = methodsNamed.get(name)?.[0];
  if (method) return `"${name}" is a method; write ${method.signature}`;
  return callHabit(name) ?? unknown('function', name, functionNamed.keys());
}

function unknownMethod(name: string, receiver: string): string {
  const definition = functionNamed.get(name);
  if (!definition) return methodHabit(name) ?? unknown('method', name, methodsNamed.keys());
  return `"${name}" is a function; write ${name}(${receiver}${definition.parameters.length > 1 ? ', …' : ''})`;
}

function unknownGlobal(owner: string, name: string): string {
  const meant = functionNamed.get(nearest(name, functionNamed.keys()) ?? '');
  const fix = meant ? `write ${meant.signature}` : "JavaScript's globals do not exist here";
  return callHabit(`${owner}.${name}`) ?? `unknown function "${owner}.${name}"; ${fix}`;
}

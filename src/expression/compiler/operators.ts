import type { AnyNode, BinaryExpression, LogicalExpression, UnaryExpression } from 'acorn';
import { arithmetic, equals, negate, order, truth } from '../operations/operators.ts';
import { forbidden } from './habits.ts';
import { scalarOf, withoutParentheses } from './literals.ts';
import { type Code, type Program, quote } from './program.ts';

const SAFE = Number.MAX_SAFE_INTEGER;

const equalities = new Set(['==', '===', '!=', '!==']);
const orderings = new Set(['<', '<=', '>', '>=']);
const calculations = new Set(['+', '-', '*', '/', '%', '**']);

export function emitUnary(node: UnaryExpression, program: Program): Code {
  const { operator, argument } = node;
  if (operator === '!') return `(!${emitTruth(argument, program, node)})`;
  if (operator !== '-') return program.fault(forbidden(operator), node);
  const value = program.emit(argument);
  if (typeof scalarOf(argument) === 'number') return `(0 - ${value})`;
  return program.call(negate, value, program.site(node, argument));
}

export function emitLogical(node: LogicalExpression, program: Program): Code {
  const { operator, left, right } = node;
  if (operator === '??') return `(${program.emit(left)} ?? ${program.emit(right)})`;
  const fallback = scalarOf(right);
  if (operator === '||' && fallback !== undefined && fallback !== null && typeof fallback !== 'boolean') {
    program.emit(left);
    const start = program.text.indexOf('||', left.end);
    return program.fault('"||" takes only true or false; for a default, write "??"', { start });
  }
  return `(${emitTruth(left, program, node)} ${operator} ${emitTruth(right, program, node)})`;
}

/** Code that gives true or false. `whole` is the operation that needs it so. */
export function emitTruth(node: AnyNode, program: Program, whole: AnyNode = node): Code {
  const code = program.emit(node);
  if (isBoolean(withoutParentheses(node))) return code;
  const orDefault = whole !== node && whole.type === 'LogicalExpression' && whole.operator === '||';
  return program.call(truth, code, program.site(whole, node), String(orDefault));
}

function isBoolean(node: AnyNode): boolean {
  if (node.type === 'BinaryExpression') return equalities.has(node.operator) || orderings.has(node.operator);
  if (node.type === 'LogicalExpression') return node.operator !== '??';
  return node.type === 'UnaryExpression' && node.operator === '!';
}

export function emitBinary(node: BinaryExpression, program: Program): Code {
  const { operator, left, right } = node;
  const [first, second] = [program.emit(left), program.emit(right)];
  const not = operator.startsWith('!') ? '!' : '';
  if (equalities.has(operator) && (scalarOf(left) === null || scalarOf(right) === null)) {
    return `(${not}(${first} === ${second}))`;
  }
  const [a, b] = [program.variable(), program.variable()];
  const site = program.site(node, left, right);
  const both = (type: string) => `typeof ${a} === "${type}" && typeof ${b} === "${type}"`;
  const alike = `${both('number')} || ${both('string')}`;

  let result: Code;
  if (equalities.has(operator)) {
    result = `${not}(${alike} ? ${a} === ${b} : ${program.call(equals, a, b, site)})`;
  } else if (orderings.has(operator)) {
    result = `${alike} ? ${a} ${operator} ${b} : ${program.call(order, a, b, site)} ${operator} 0`;
  } else if (calculations.has(operator)) {
    result = program.call(arithmetic, quote(operator), a, b, site);
    if (operator === '+') result = `${both('string')} ? ${program.weighed(`${a} + ${b}`)} : ${result}`;
    if (operator !== '**') {
      // The range test also sends NaN and the infinities to the slow path, and adding 0 mends minus zero.
      const fast = program.variable();
      const isSafe = `(${fast} = ${a} ${operator} ${b}) <= ${SAFE} && ${fast} >= -${SAFE}`;
      result = `${both('number')} && ${isSafe} ? ${fast} + 0 : ${result}`;
    }
  } else {
    return program.fault(forbidden(operator), { start: program.text.indexOf(operator, left.end) });
  }
  return `(${a} = ${first}, ${b} = ${second}, ${result})`;
}

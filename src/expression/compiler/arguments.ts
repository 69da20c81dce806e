import type { AnyNode, Literal } from 'acorn';
import { DataError } from '../../values/data-error.ts';
import { compilePattern } from '../../values/pattern.ts';
import { describeType } from '../../values/value.ts';
import type { Overloads } from '../library/definition.ts';
import { Refusal } from '../operations/site.ts';
import { emitArrow } from './arrows.ts';
import { emitList, scalarOf, withoutParentheses } from './literals.ts';
import type { Code, Program } from './program.ts';

/** The code for each parameter that is given. Overloads differ only in the types they accept. */
export function emitArguments(overloads: Overloads, operands: AnyNode[], call: AnyNode, program: Program): Code[] {
  const [{ parameters, name, signature }] = overloads;
  return parameters.flatMap((parameter, index) => {
    if (parameter.rest) return emitList(operands.slice(index), call, program);
    const operand = operands[index];
    if (!operand) return [];
    if (parameter.callback) return emitArrow(operand, parameter.callback, program);
    const node = withoutParentheses(operand);
    if (node.type === 'SpreadElement') return program.fault(`${name} takes no spread; write ${signature}`, node);
    if (node.type !== 'Literal') return program.emit(node);

    const { regex } = node;
    if (regex && parameter.patterns) {
      return attempt(node, program, () => program.constant(compilePattern(regex.pattern, regex.flags)));
    }
    const value = scalarOf(node);
    if (value === undefined || value === null) return program.emit(node);
    if (!overloads.some((overload) => overload.parameters[index]?.accepts(value))) {
      return program.fault(`expected ${parameter.expected}, but this is ${describeType(value)}: ${signature}`, node);
    }
    if (parameter.patterns === 'always' && losesBackslash(node)) {
      return program.fault('a backslash inside quotes is lost; double it, or write the pattern as /…/', node);
    }
    return attempt(node, program, () => {
      if (typeof value === 'string') parameter.verify?.(value);
      return program.emit(node);
    });
  });
}

/** In JavaScript, `'\d'` is just `d`. */
function losesBackslash({ raw = '' }: Literal): boolean {
  return /\\[^nrtfvux'"/]/.test(raw.replaceAll('\\\\', ''));
}

function attempt(node: AnyNode, program: Program, emit: () => Code): Code {
  try {
    return emit();
  } catch (error) {
    if (error instanceof Refusal) return program.fault(error.reason, node);
    if (error instanceof DataError) return program.fault(error.message, node);
    throw error;
  }
}

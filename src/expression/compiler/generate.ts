import type { Path } from '../../source/source-file.ts';
import { describeType, type Value } from '../../values/value.ts';
import { toText } from '../operations/text.ts';
import type { Compiled } from '../scope.ts';
import { emitKey, emitScalar, withoutParentheses } from './literals.ts';
import { emitNode } from './nodes.ts';
import { emitTruth } from './operators.ts';
import { hasExpression, type Piece, parseBare, parsePieces, type Report } from './parse.ts';
import { type Code, type Fault, Program, quote, type Read } from './program.ts';

export type Mode = 'value' | 'text' | 'condition';

/** All that follows from a template's text alone. Its `reads` are yet to be checked against the names in scope. */
export interface Generated extends Compiled {
  faults: readonly Fault[];
  reads: readonly Read[];
}

export function generate(template: Value, mode: Mode): Generated {
  const constant = mode === 'condition' ? typeof template === 'boolean' : isLiteral(template);
  if (constant && (typeof template !== 'object' || template === null)) {
    const value = mode === 'text' ? toText(template) : template;
    return { evaluate: () => value, constant, references: [], faults: [], reads: [] };
  }
  const program = new Program(emitNode);
  const code = mode === 'condition' ? emitCondition(template, program) : emitTemplate(template, [], program);
  const body = mode === 'text' ? program.call(toText, code) : code;
  const { faults, reads } = program;
  const paths = reads.map(({ steps }) => steps.map(({ name }) => name));
  return {
    evaluate: faults.length > 0 ? () => null : program.link(body, typeof template === 'string' ? template : 'template'),
    constant,
    references: [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()],
    faults,
    reads,
  };
}

function isLiteral(template: Value): boolean {
  if (typeof template !== 'object' || template === null) return !hasExpression(template);
  return Object.values(template).every(isLiteral);
}

function emitTemplate(template: Value, path: Path, program: Program): Code {
  if (typeof template === 'string' && hasExpression(template)) {
    return emitPieces(parsePieces(template, enter(template, path, program)), program);
  }
  if (typeof template !== 'object' || template === null) return emitScalar(template ?? null);
  if (Array.isArray(template)) {
    return `[${template.map((item, index) => emitTemplate(item, [...path, index], program)).join(', ')}]`;
  }
  const fields = Object.entries(template)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${emitKey(name)}: ${emitTemplate(value, [...path, name], program)}`);
  return `({ ${fields.join(', ')} })`;
}

function emitPieces(pieces: Piece[], program: Program): Code {
  const [first = ''] = pieces;
  if (pieces.length === 1 && typeof first !== 'string') return program.emit(first);
  const texts = pieces.map((piece) =>
    typeof piece === 'string' ? quote(piece) : program.call(toText, program.emit(piece)),
  );
  return `(${texts.join(' + ')})`;
}

function emitCondition(template: Value, program: Program): Code {
  const expected = 'expected a condition, such as row.price > 0';
  if (typeof template !== 'string') {
    return program.fault(`${expected}, but this is ${template === null ? 'empty' : describeType(template)}`, {
      start: 0,
    });
  }
  const report = enter(template, [], program);
  const parsed = hasExpression(template) ? parsePieces(template, report) : parseBare(template, report);
  // A block scalar ends in a line break.
  const pieces = parsed.filter((piece) => typeof piece !== 'string' || piece.trim() !== '');
  const [only] = pieces;
  if (pieces.length !== 1 || typeof only !== 'object') {
    if (program.faults.length === 0)
      report('these pieces would join as text; put the whole condition in one "${{ }}"', 0);
    return emitPieces(pieces, program);
  }
  const node = withoutParentheses(only);
  const isQuoted = node.type === 'Literal' && typeof node.value === 'string';
  return isQuoted ? program.fault(`${expected}, but this is text; remove the quotes`, node) : emitTruth(only, program);
}

function enter(text: string, path: Path, program: Program): Report {
  program.text = text;
  program.path = path;
  return (message, start) => program.fault(message, { start });
}

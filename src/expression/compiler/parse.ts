import { type Expression, parseExpressionAt } from 'acorn';
import { messageOf } from '../../values/data-error.ts';
import { syntaxHabit } from './habits.ts';

const OPEN = '${{';
const CLOSE = '}}';

export type Piece = string | Expression;
export type Report = (message: string, offset: number) => void;

export function hasExpression(value: unknown): boolean {
  return typeof value === 'string' && value.includes(OPEN);
}

/** Splits text into literal pieces and expressions. The parser finds each end, since `}}` may stand inside one. */
export function parsePieces(text: string, report: Report): Piece[] {
  const pieces: Piece[] = [];
  let position = 0;
  for (let open = text.indexOf(OPEN); open >= 0; open = text.indexOf(OPEN, position)) {
    pieces.push(text.slice(position, open));
    if (!text.includes(CLOSE, open)) {
      report(`this "${OPEN}" is never closed; end the expression with "${CLOSE}"`, open);
      return [];
    }
    const { node, end } = parseUntil(text, open + OPEN.length, CLOSE, report);
    if (node) pieces.push(node);
    const close = text.indexOf(CLOSE, end);
    position = close < 0 ? text.length : close + CLOSE.length;
  }
  pieces.push(text.slice(position));
  return pieces.filter((piece) => piece !== '');
}

/** Parses text that is one expression without braces. */
export function parseBare(text: string, report: Report): Piece[] {
  const { node } = parseUntil(text, 0, '', report);
  return node ? [node] : [];
}

/** `close` is what must follow the expression, or empty for the end of the text. */
function parseUntil(text: string, start: number, close: string, report: Report): { node?: Expression; end: number } {
  const closes = (offset: number) => (close === '' ? offset === text.length : text.startsWith(close, offset));
  const fail = (offset: number, reason?: string) => {
    const rest = text.slice(offset);
    const ended = rest === '' || closes(offset);
    const unexpected = ended ? 'the expression ends too soon' : `unexpected "${/^(?:\w{1,30}|.)/su.exec(rest)?.[0]}"`;
    report(syntaxHabit(text.slice(start, offset), rest) ?? `not a valid expression: ${reason ?? unexpected}`, offset);
    return { end: offset };
  };
  if (closes(skipBlanks(text, start))) return fail(start, 'it is empty');
  try {
    // As a script, in which `package` and `public` are free to be names.
    const node = parseExpressionAt(text, start, { ecmaVersion: 2023, preserveParens: true, allowHashBang: false });
    const end = skipBlanks(text, node.end);
    return closes(end) ? { node, end } : fail(end);
  } catch (error) {
    if (!(error instanceof SyntaxError && 'pos' in error)) return fail(start, 'it is nested too deeply');
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
    const lowered = reason.charAt(0).toLowerCase() + reason.slice(1);
    return fail(Math.max(start, Number(error.pos)), reason === 'Unexpected token' ? undefined : lowered);
  }
}

const blanks = /(?:\s+|\/\*.*?\*\/|\/\/[^\n]*)*/sy;

function skipBlanks(text: string, offset: number): number {
  blanks.lastIndex = offset;
  return offset + (blanks.exec(text)?.[0].length ?? 0);
}

import { parse as parseLossless } from 'lossless-json';
import { type DataError, invalid, messageOf } from './data-error.ts';
import { parseNumber } from './number.ts';
import type { Value } from './value.ts';

/** Beyond this length, nesting is checked before parsing, so that a flood of brackets is refused at once. */
const LONG_TEXT = 65_536;

/**
 * Parses JSON, keeping large integers exact. Throws a `DataError` that says where the text is wrong.
 * `firstLine` is the line on which the text starts, if it was cut from a longer one.
 */
export function parseJson(text: string, nesting: number, firstLine = 1): Value {
  return parseOrdinaryJson(text, nesting) ?? parseExactly(text, nesting, firstLine);
}

/** The quick way, for sound JSON without large integers. For any other text it gives `undefined`. */
export function parseOrdinaryJson(text: string, nesting: number): Value | undefined {
  if (text.length > LONG_TEXT) checkNesting(text, nesting);
  try {
    const value: Value = JSON.parse(text);
    return isOrdinary(value, nesting) ? value : undefined;
  } catch {
    return undefined;
  }
}

function parseExactly(text: string, nesting: number, firstLine: number): Value {
  checkNesting(text, nesting);
  try {
    // The parser builds only JSON values, given `exactNumber`.
    return parseLossless(text, null, { parseNumber: exactNumber, onDuplicateKey: (key) => key.newValue }) as Value;
  } catch (error) {
    throw syntaxError(text, messageOf(error), firstLine);
  }
}

export function toJson(value: Value | readonly Value[]): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof TypeError) return withBigInts(value);
    throw error;
  }
}

function withBigInts(value: Value | readonly Value[]): string {
  if (typeof value === 'bigint') return value.toString();
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(withBigInts).join(',')}]`;
  const fields = Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}:${withBigInts(field)}`);
  return `{${fields.join(',')}}`;
}

/** Whether the native parser's result stands: it is shallow enough, and no number in it may have been rounded. */
function isOrdinary(value: Value | undefined, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return true;
  if (depth === 0) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isOrdinary(item, depth - 1)) return false;
  } else {
    for (const name in value) {
      const inner = value[name];
      if (typeof inner !== 'string' && !isOrdinary(inner, depth - 1)) return false;
    }
  }
  return true;
}

function exactNumber(text: string): number | bigint {
  const number = parseNumber(text);
  if (number === undefined) throw new Error('a number is beyond 1e308');
  return number;
}

function checkNesting(text: string, limit: number): void {
  let depth = 0;
  let quoted = false;
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (character === '"') quoted = !quoted;
    else if (quoted) i += character === '\\' ? 1 : 0;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > limit) throw nestingError(limit);
  }
}

export function nestingError(limit: number): DataError {
  return invalid(`nested more than ${limit} levels deep (limits.nesting)`);
}

function syntaxError(text: string, message: string, firstLine: number): DataError {
  const [, reason = message, position] = /^(.*) at position (\d+)$/s.exec(message) ?? [];
  if (position === undefined) return invalid(`not valid JSON: ${reason}`);
  const lines = text.slice(0, Number(position)).split('\n');
  const column = (lines.at(-1)?.length ?? 0) + 1;
  return invalid(`not valid JSON at line ${firstLine + lines.length - 1}, column ${column}: ${reason}`);
}

/** The nesting to read stored JSON with. What was accepted is never refused later, whatever the limits have become. */
export const STORED_DEPTH = 2000;

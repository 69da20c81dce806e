import { type DataError, invalid, messageOf } from '../values/data-error.ts';
import { nestingError, parseJson } from '../values/json.ts';
import type { Limits } from '../values/limits.ts';
import type { Value } from '../values/value.ts';
import { BATCH } from './format.ts';
import { recordTooLong } from './text.ts';

const LF = 10;
const QUOTE = 34;
const COMMA = 44;
const COLON = 58;
const OPEN_LIST = 91;
const BACKSLASH = 92;
const CLOSE_LIST = 93;
const OPEN_OBJECT = 123;
const CLOSE_OBJECT = 125;

/** Slices are kept below this length where they can be, since `parseJson` scans a long text twice. */
const SLICE = 65_000;

/** How far the search for the end of a slice has come. It carries over from one piece of text to the next. */
interface Scan {
  wanted: number;
  depth: number;
  quoted: boolean;
  escaped: boolean;
}

/** A position in a JSON text that arrives in pieces. It only finds where values end: `parseJson` reads them. */
export class JsonCursor {
  readonly #pieces: AsyncIterator<string, void>;
  readonly #limits: Limits;
  #text = '';
  #at = 0;
  #line = 1;
  #column = 1;
  #depth = 0;

  constructor(pieces: AsyncIterator<string, void>, limits: Limits) {
    this.#pieces = pieces;
    this.#limits = limits;
  }

  /** The next character after any white space, or '' at the end. */
  async peek(): Promise<string> {
    do {
      const found = this.#text.slice(this.#at).search(/[^ \t\r\n]/);
      this.#advance(found < 0 ? this.#text.length : this.#at + found);
      if (found >= 0) return this.#text.charAt(this.#at);
    } while (await this.#load());
    return '';
  }

  /** Steps over the next character, if it is this punctuation. */
  async accept(mark: string): Promise<boolean> {
    if ((await this.peek()) !== mark) return false;
    if (mark === ']' || mark === '}') this.#depth--;
    if ((mark === '[' || mark === '{') && ++this.#depth > this.#limits.nesting)
      throw nestingError(this.#limits.nesting);
    this.#advance(this.#at + 1);
    return true;
  }

  async unexpected(expected: string): Promise<DataError> {
    const next = await this.peek();
    const found = next ? `found ${JSON.stringify(next)}` : 'the text ends';
    return invalid(`not valid JSON at line ${this.#line}, column ${this.#column}: expected ${expected}, but ${found}`);
  }

  value(): Promise<Value> {
    return this.#parse(1, '', '');
  }

  /** The next elements of the list that the cursor is in: at least one, and at most a batch. */
  async elements(): Promise<Value[]> {
    // Text in brackets parses as a list.
    return (await this.#parse(BATCH, '[', ']')) as Value[];
  }

  async #parse(wanted: number, open: string, close: string): Promise<Value> {
    if (',:]}'.includes(await this.peek())) throw await this.unexpected('a value');
    const line = this.#line;
    const indent = this.#column - 1 - open.length;
    const { text, ended } = await this.#slice(wanted);
    try {
      return parseJson(open + text + (ended ? '' : close), this.#limits.nesting, line);
    } catch (error) {
      // On the first line of a slice, columns were counted from the start of the slice.
      const column = new RegExp(`(?<=^not valid JSON at line ${line}, column )\\d+`);
      throw invalid(messageOf(error).replace(column, (counted) => String(Number(counted) + indent)));
    }
  }

  async #slice(wanted: number): Promise<{ text: string; ended: boolean }> {
    const scan: Scan = { wanted, depth: 0, quoted: false, escaped: false };
    const line = this.#line;
    let text = '';
    do {
      // Elements share a slice only while together they are within the limit, so only a single one can break it.
      const end = this.#findEnd(scan, this.#at + Math.min(SLICE, this.#limits.record) - text.length);
      text += this.#advance(end ?? this.#text.length);
      if (text.length > this.#limits.record) {
        throw recordTooLong(line, this.#limits.record, '; if it holds the list to read, name that in `records`');
      }
      if (end !== undefined) return { text, ended: false };
    } while (await this.#load());
    return { text, ended: true };
  }

  #findEnd(scan: Scan, enough: number): number | undefined {
    const text = this.#text;
    const room = this.#limits.nesting - this.#depth;
    let { depth, quoted } = scan;
    let comma: number | undefined;
    let count = 0;
    let i = this.#at + (scan.escaped ? 1 : 0);
    for (; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (quoted) {
        if (code === QUOTE) quoted = false;
        else if (code === BACKSLASH) i++;
        // A quote is missing. Stop here, or the rest of the file would be scanned inside out.
        else if (code === LF) return i + 1;
      } else if (code === QUOTE) quoted = true;
      else if (code === OPEN_LIST || code === OPEN_OBJECT) {
        if (++depth > room) throw nestingError(this.#limits.nesting);
      } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
        if (depth === 0) return i > enough ? (comma ?? i) : i;
        if (--depth === 0 && scan.wanted === 1) return i + 1;
      } else if (depth === 0 && code === COLON && scan.wanted === 1) return i;
      else if (depth === 0 && code === COMMA) {
        if (i > enough) return comma ?? i;
        if (++count === scan.wanted) return i;
        comma = i;
      }
    }
    Object.assign(scan, { depth, quoted, escaped: i > text.length });
    return comma;
  }

  /** Moves on within the piece at hand, and returns the text passed over. */
  #advance(to: number): string {
    const passed = this.#text.slice(this.#at, to);
    this.#at = to;
    this.#column += passed.length;
    for (let end = passed.indexOf('\n'); end >= 0; end = passed.indexOf('\n', end + 1)) {
      this.#line++;
      this.#column = passed.length - end;
    }
    return passed;
  }

  async #load(): Promise<boolean> {
    const next = await this.#pieces.next();
    this.#text = next.done ? '' : next.value;
    this.#at = 0;
    return !next.done;
  }
}

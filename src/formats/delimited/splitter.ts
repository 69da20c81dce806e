import { invalid } from '../../values/data-error.ts';
import { BATCH } from '../format.ts';
import { MOST_CELLS, type TableRow } from '../table/row.ts';
import { recordTooLong } from '../text.ts';

const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;

export interface Dialect {
  delimiter: string;
  /** Whether spaces follow each delimiter, as in `a, b, c`. They are then no part of a cell. */
  spaced: boolean;
}

/** Splits text into rows as RFC 4180 has it, except that any line end will do, and a quote inside a cell is text. */
export class Splitter {
  readonly #dialect: Dialect;
  readonly #limit: number;
  #text = '';
  #at = 0;
  #line: number;
  #ended = false;
  /** An unfinished row is tried again only when its text has doubled, which keeps a huge one linear. */
  #retryAt = 0;
  /** The next of each character, as last found. `indexOf` is far faster than a loop, but must not search twice. */
  #nextDelimiter = -1;
  #nextLf = -1;
  #nextCr = -1;
  #width = 0;

  constructor(dialect: Dialect, limit: number, firstLine = 1) {
    this.#dialect = dialect;
    this.#limit = limit;
    this.#line = firstLine;
  }

  push(text: string): void {
    const rest = this.#text.slice(this.#at);
    // Joining makes one flat string, which is faster to read, but would copy a huge row again for every piece.
    this.#text = rest.length < text.length ? [rest, text].join('') : rest + text;
    this.#at = 0;
    this.#forget();
  }

  end(): void {
    this.#ended = true;
  }

  /** Up to a batch of rows. None means that more text is needed, or after `end` that all are out. */
  take(): TableRow[] {
    const rows: TableRow[] = [];
    if (!this.#ended && this.#text.length - this.#at < this.#retryAt) return rows;
    this.#retryAt = 0;
    while (rows.length < BATCH && this.#at < this.#text.length) {
      const row = this.#row();
      if (!row) {
        this.#forget();
        if (rows.length === 0) this.#wait();
        break;
      }
      rows.push(row);
    }
    return rows;
  }

  #forget(): void {
    this.#nextDelimiter = this.#nextLf = this.#nextCr = -1;
  }

  #wait(): void {
    const length = this.#text.length - this.#at;
    if (length > this.#limit + 1) throw this.#tooLong();
    if (this.#ended) throw invalid(`line ${this.#line}: a quote is never closed; is the file cut short?`);
    this.#retryAt = Math.min(length * 2, this.#limit + 2);
  }

  #tooLong(): Error {
    return recordTooLong(this.#line, this.#limit, '; is a closing quote missing?');
  }

  #row(): TableRow | undefined {
    const text = this.#text;
    const { delimiter, spaced } = this.#dialect;
    const cells = new Array<string>(this.#width);
    let count = 0;
    let at = this.#at;
    let lineEnd = this.#lineEnd(at);
    let lines = 1;
    let fault: string | undefined;
    let next = this.#nextDelimiter;
    let end: number;
    do {
      if (count === MOST_CELLS) {
        fault ??= `there are more than ${MOST_CELLS} cells`;
        count--;
      }
      if (spaced) while (text.charCodeAt(at) === SPACE) at++;
      const close = at < lineEnd && text.charCodeAt(at) === QUOTE ? closingQuote(text, at) : at;
      if (close < 0) return undefined;
      for (; lineEnd < close; lines++) lineEnd = this.#lineEnd(afterLineEnd(text, lineEnd));
      if (next < close) next = find(text, delimiter, close);
      end = Math.min(next, lineEnd);
      if (close === at) cells[count++] = text.slice(at, end);
      else if (close + 1 === end || text.slice(close + 1, end).trim() === '') cells[count++] = unquote(text, at, close);
      else {
        fault ??= `cell ${count + 1} goes on after its closing quote; inside quotes, write a quote twice ("")`;
        cells[count++] = text.slice(at, end);
      }
      at = end + 1;
    } while (end < lineEnd);

    // The LF of a CRLF may be yet to come.
    if (!this.#ended && at >= text.length && text.charCodeAt(end) !== LF) return undefined;
    if (end - this.#at > this.#limit) throw this.#tooLong();
    if (count < cells.length) cells.length = count;
    const row = { cells, line: this.#line, fault };
    this.#width = count;
    this.#nextDelimiter = next;
    this.#at = afterLineEnd(text, end);
    this.#line += lines;
    return row;
  }

  #lineEnd(from: number): number {
    if (this.#nextLf < from) this.#nextLf = find(this.#text, '\n', from);
    if (this.#nextCr < from) this.#nextCr = find(this.#text, '\r', from);
    return Math.min(this.#nextLf, this.#nextCr);
  }
}

function find(text: string, character: string, from: number): number {
  const at = text.indexOf(character, from);
  return at < 0 ? text.length : at;
}

function afterLineEnd(text: string, at: number): number {
  return at + (text.charCodeAt(at) === CR && text.charCodeAt(at + 1) === LF ? 2 : 1);
}

function closingQuote(text: string, open: number): number {
  let at = text.indexOf('"', open + 1);
  while (at >= 0 && text.charCodeAt(at + 1) === QUOTE) at = text.indexOf('"', at + 2);
  return at;
}

function unquote(text: string, open: number, close: number): string {
  const inside = text.slice(open + 1, close);
  return inside.includes('"') ? inside.replaceAll('""', '"') : inside;
}

import { countFilled, isFigure, isFilled, type TableRow } from './row.ts';

/** More rows than this are data, however they look. */
const MOST_NOTES = 50;

const marked = /^(?:[#*†]+\s|©|(?:sources?|notes?|quelle)\s*:|(?:generated|exported|printed)\b.*\d)/i;
const sentence = /\S\s+\S+\s+\S|:\s/;

/**
 * Takes out empty rows, and the notes below a table. A row that looks like a note is held, and is data after all if
 * data follows it.
 */
export class NoteFilter {
  readonly #width: number;
  readonly #pass: (row: TableRow) => void;
  #held: TableRow[] = [];
  #afterGap = false;
  #hasData = false;
  #hasLoneCells = false;

  constructor(width: number, pass: (row: TableRow) => void) {
    this.#width = width;
    this.#pass = pass;
  }

  push(row: TableRow): void {
    const filled = countFilled(row, 2);
    if (filled === 0) {
      this.#afterGap = this.#hasData;
      return;
    }
    const isOdd = filled === 1 || this.#afterGap || row.cells.length !== this.#width;
    if (isOdd && this.#held.length < MOST_NOTES && this.#isNote(row, filled)) {
      this.#held.push(row);
      return;
    }
    if (this.#held.length > 0) {
      for (const held of this.#held) this.#pass(held);
      this.#held = [];
      this.#hasLoneCells = true;
    }
    if (filled === 1 && row.cells.length > 1) this.#hasLoneCells = true;
    this.#afterGap = false;
    this.#hasData = true;
    this.#pass(row);
  }

  #isNote({ cells }: TableRow, filled: number): boolean {
    const [first = '', ...rest] = cells.filter(isFilled);
    // A comma in a sentence splits it, and leaves a space at the start of the next cell.
    if (filled > 1 && !rest.every((cell) => cell.startsWith(' '))) return false;
    const text = first + rest.join('');
    const isApart = this.#afterGap || this.#held.length > 0;
    if (isFigure(text)) return false;
    if (marked.test(text)) return isApart || this.#width > 1;
    if (!isApart || this.#width === 1) return false;
    // A row that fits the table could be a record with one field, so it takes more to pass for a note.
    if (cells.length !== this.#width) return /\s/.test(text) || this.#held.length > 0;
    return filled === 1 && !this.#hasLoneCells && (sentence.test(text) || this.#held.length > 0);
  }
}

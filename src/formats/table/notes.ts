import type { ReadOptions } from '../options.ts';
import { countFilled, isFigure, isFilled, showCell, type TableRow } from './row.ts';
import { isTotals } from './totals.ts';

/** More rows than this are data, however they look. */
const MOST_NOTES = 50;

const marked = /^(?:[#*†]+\s|©|(?:sources?|notes?|quelle)\s*:|(?:generated|exported|printed)\b.*\d)/i;
const sentence = /\S\s+\S+\s+\S|:\s/;
const remark = /\s\p{Ll}|:\s|\.$/u;

/**
 * Takes out empty rows, and the footer of a table. A row that looks like a note or like totals is held, and is data
 * after all if data follows it. A footer that could also be records is rejected, unless `footer` says which it is.
 */
export class NoteFilter {
  readonly #width: number;
  readonly #footer: ReadOptions['footer'];
  readonly #pass: (row: TableRow) => void;
  #held: TableRow[] = [];
  /** What the first held row that could be a record looks like. */
  #doubt: { row: TableRow; kind: string } | undefined;
  #afterGap = false;
  #hasData = false;
  #hasLoneCells = false;

  constructor(width: number, footer: ReadOptions['footer'], pass: (row: TableRow) => void) {
    this.#width = width;
    this.#footer = footer;
    this.#pass = pass;
  }

  push(row: TableRow): void {
    const filled = countFilled(row, 2);
    if (filled === 0) {
      this.#afterGap = this.#hasData;
      return;
    }
    if (this.#footer !== 'keep' && this.#setAside(row, filled)) return;
    if (this.#held.length > 0) {
      for (const held of this.#held) this.#pass(held);
      this.#hasLoneCells ||= !this.#held.every(isTotals);
      this.#held = [];
      this.#doubt = undefined;
    }
    if (filled === 1 && row.cells.length > 1) this.#hasLoneCells = true;
    this.#afterGap = false;
    this.#hasData = true;
    this.#pass(row);
  }

  end(): void {
    if (!this.#doubt || this.#footer === 'skip') return;
    const { row: first, kind } = this.#doubt;
    for (const row of this.#held.slice(this.#held.indexOf(first))) {
      const looks = `${showCell(row.cells.find(isFilled) ?? '')} looks like ${row === first ? kind : 'part of a footer'}`;
      const fault = `${looks}; set \`footer: skip\` to leave it out, or \`footer: keep\` if it is a record`;
      this.#pass({ ...row, fault });
    }
  }

  #setAside(row: TableRow, filled: number): boolean {
    const hasTotals = filled > 1 && isTotals(row);
    if (hasTotals && this.#footer === 'skip') return true;
    const isOdd = hasTotals || filled === 1 || this.#afterGap || row.cells.length !== this.#width;
    if (!isOdd || this.#held.length >= MOST_NOTES) return false;
    if (hasTotals || !this.#isNote(row, filled)) {
      if (!this.#hasData || !(hasTotals || (filled === 1 && this.#mayBeNote(row)))) return false;
      this.#doubt ??= { row, kind: hasTotals ? 'a row of totals' : 'a note below the table' };
    }
    this.#held.push(row);
    return true;
  }

  /** A sentence, not a name, alone on its row in a table whose records have several fields. */
  #mayBeNote({ cells }: TableRow): boolean {
    const text = cells.find(isFilled)?.trim() ?? '';
    return this.#width > 1 && !this.#hasLoneCells && sentence.test(text) && remark.test(text);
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

import { invalid } from '../../values/data-error.ts';
import type { ReadOptions } from '../options.ts';
import { countNamed } from '../table/names.ts';
import { countFilled, isFilled, showCell, type TableRow, usualWidth } from '../table/row.ts';
import type { Head } from './head.ts';
import { type Dialect, Splitter } from './splitter.ts';

const delimiters = [',', ';', '\t', '|'];

/** What the head would be, with one of the delimiters. */
interface Reading {
  delimiter: string;
  /** The rows of several cells. */
  rows: TableRow[];
  /** The most wanted columns that one row names. */
  named: number;
  /** How many rows agree on a width. */
  agreeing: number;
}

export function findDialect(head: Head, options: ReadOptions, usualDelimiter: string): Dialect {
  const delimiter = options.delimiter ?? head.delimiter ?? findDelimiter(head, options, usualDelimiter);
  const rows = split(head, delimiter).filter((row) => countFilled(row, 2) > 1);
  const isSpaced = ({ cells }: TableRow) => cells.every((cell, i) => i === 0 || cell === '' || cell[0] === ' ');
  // Spaces inside quotes, as in `a," b"`, are meant.
  const spaced = rows.length > 0 && rows.every(isSpaced) && !head.text.includes(`${delimiter}"`);
  return { delimiter, spaced };
}

function findDelimiter(head: Head, options: ReadOptions, usualDelimiter: string): string {
  const wanted = options.header === false ? [] : Object.keys(options.columns ?? {});
  const present = delimiters.filter((delimiter) => head.text.includes(delimiter));
  if (present.every((delimiter) => delimiter === usualDelimiter)) return usualDelimiter;

  let readings = present.map((delimiter) => read(head, delimiter, wanted));
  readings = readings.filter(({ agreeing }) => agreeing > 0);
  readings = best(readings, ({ named }) => named);
  // Tabs are rare in text, and the name of a TSV file promises them.
  readings = best(readings, ({ delimiter, agreeing }) => agreeing + (delimiter === '\t' ? 0.5 : 0));
  readings = best(readings, (reading) => (isPunctuation(reading) ? 0 : 1));
  const [reading, rival] = readings;
  if (!reading) return usualDelimiter;
  if (rival) {
    const [row] = reading.rows;
    throw invalid(
      `line ${row?.line}: ${showCell(row?.cells.join(reading.delimiter) ?? '')} could be split at ` +
        `${JSON.stringify(reading.delimiter)} or at ${JSON.stringify(rival.delimiter)}; set \`delimiter\``,
    );
  }
  return isOneColumn(head, reading, wanted, options) ? usualDelimiter : reading.delimiter;
}

function read(head: Head, delimiter: string, wanted: readonly string[]): Reading {
  const rows = split(head, delimiter).filter(({ cells, fault }) => cells.length > 1 && !fault);
  const named = Math.max(0, ...rows.map((row) => countNamed(row, wanted)));
  return { delimiter, rows, named, agreeing: usualWidth(rows).count };
}

/** Whether the delimiter only ever sits as it would in a sentence, or as a comma in a number. */
function isPunctuation({ delimiter, rows }: Reading): boolean {
  const joins = (before: string, after: string) =>
    after.startsWith(' ') || (delimiter === ',' && /\d$/.test(before) && /^\d/.test(after));
  return rows.every(({ cells }) => cells.every((cell, i) => i === 0 || joins(cells[i - 1] ?? '', cell)));
}

/** Whether the file has one column, in some of whose cells the delimiter happens to be. */
function isOneColumn(head: Head, reading: Reading, wanted: readonly string[], options: ReadOptions): boolean {
  const rows = split(head, reading.delimiter).filter(({ cells }) => cells.some(isFilled));
  const [first] = rows;
  if (first?.cells.length !== 1 || reading.named > 0) return false;
  if (options.header || countNamed(first, wanted) > 0) return true;
  const start = reading.rows[0]?.line ?? 0;
  const lone = rows.filter(({ cells, line }) => line > start && cells.length === 1);
  return lone.length >= reading.agreeing;
}

function best(readings: Reading[], score: (reading: Reading) => number): Reading[] {
  const highest = Math.max(...readings.map(score));
  return readings.filter((reading) => score(reading) === highest);
}

function split({ text, firstLine }: Head, delimiter: string): TableRow[] {
  // The splitter is never told of an end, so a quote that the head leaves open is no error.
  const splitter = new Splitter({ delimiter, spaced: false }, Number.POSITIVE_INFINITY, firstLine);
  splitter.push(`${text}\n`);
  return splitter.take();
}

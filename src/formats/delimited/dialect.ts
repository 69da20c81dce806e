import { invalid } from '../../values/data-error.ts';
import type { ReadOptions } from '../options.ts';
import { isOneColumn } from '../table/header.ts';
import { countNamed } from '../table/names.ts';
import { countFilled, showCell, type TableRow, usualWidth } from '../table/row.ts';
import type { Head } from './head.ts';
import { type Dialect, Splitter } from './splitter.ts';

const delimiters = [',', ';', '\t', '|'];

/** What the head would be, with one of the delimiters. */
interface Reading {
  delimiter: string;
  /** The rows that it splits cleanly. */
  split: TableRow[];
  /** The other rows that are not empty. */
  whole: TableRow[];
}

export function findDialect(head: Head, options: ReadOptions, usualDelimiter: string): Dialect {
  const delimiter = options.delimiter ?? head.delimiter ?? findDelimiter(head, options, usualDelimiter);
  return { delimiter, spaced: isSpaced(head, delimiter) };
}

function findDelimiter(head: Head, options: ReadOptions, usualDelimiter: string): string {
  const present = delimiters.filter((delimiter) => head.text.includes(delimiter));
  if (present.every((delimiter) => delimiter === usualDelimiter)) return usualDelimiter;

  const wanted = options.header === false ? [] : Object.keys(options.columns ?? {});
  const named = (rows: TableRow[]) => Math.max(0, ...rows.map((row) => countNamed(row, wanted)));
  const merits: ((reading: Reading) => number)[] = [
    ({ split }) => named(split),
    ({ whole }) => -whole.length,
    ({ split }) => usualWidth(split).count - split.length,
    (reading) => (isPunctuation(reading) ? 0 : 1),
    ({ delimiter }) => (delimiter === '\t' ? 1 : 0),
  ];
  const readings = present.map((delimiter) => read(head, delimiter)).filter(({ split }) => split.length > 0);
  const [reading, rival] = merits.reduce(best, readings);
  const opening = reading?.split[0];
  if (!reading || !opening) return usualDelimiter;

  const rows = [...reading.split, ...reading.whole].sort((a, b) => a.line - b.line);
  const above = rows.slice(0, rows.indexOf(opening));
  const headerIsWhole = options.header ? above.length > 0 : named(above) > 0;
  if (named(reading.split) === 0 && (headerIsWhole || isOneColumn(rows))) return usualDelimiter;
  if (!rival) return reading.delimiter;
  throw invalid(
    `line ${opening.line}: ${showCell(opening.cells.join(reading.delimiter))} could be split at ` +
      `${JSON.stringify(reading.delimiter)} or at ${JSON.stringify(rival.delimiter)}; set \`delimiter\``,
  );
}

function best(readings: Reading[], merit: (reading: Reading) => number): Reading[] {
  const scores = readings.map(merit);
  return readings.filter((_, i) => scores[i] === Math.max(...scores));
}

function read({ text, firstLine }: Head, delimiter: string): Reading {
  // The splitter is never told of an end, so a quote that the head leaves open is no error.
  const splitter = new Splitter({ delimiter, spaced: false }, Number.POSITIVE_INFINITY, firstLine);
  splitter.push(`${text}\n`);
  const rows = splitter.take();
  const isSplit = ({ cells, fault }: TableRow) => cells.length > 1 && !fault;
  return { delimiter, split: rows.filter(isSplit), whole: rows.filter((row) => !isSplit(row) && countFilled(row) > 0) };
}

/** Whether the delimiter only ever sits as it would in a sentence, or as a comma in a number. */
function isPunctuation({ delimiter, split }: Reading): boolean {
  const joins = (before: string, after: string) =>
    after.startsWith(' ') || (delimiter === ',' && /\d$/.test(before) && /^\d/.test(after));
  return split.every(({ cells }) => cells.every((cell, i) => i === 0 || joins(cells[i - 1] ?? '', cell)));
}

/** Whether, outside quotes, a space follows every delimiter of the header and of the rows. */
function isSpaced(head: Head, delimiter: string): boolean {
  if (!head.text.includes(`${delimiter} `)) return false;
  const { split } = read({ ...head, text: head.text.replace(/"[^"]*"/g, '') }, delimiter);
  const { width } = usualWidth(split);
  const rows = split.filter(({ cells }) => cells.length === width).map(({ cells }) => cells.slice(1));
  const startsWithSpace = (cell: string) => cell.startsWith(' ');
  return (
    rows.filter((cells) => cells.some(startsWithSpace)).length * 2 > rows.length &&
    rows.every((cells) => cells.every((cell) => cell === '' || startsWithSpace(cell)))
  );
}

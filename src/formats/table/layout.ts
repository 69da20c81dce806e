import { invalid } from '../../values/data-error.ts';
import type { ReadOptions } from '../options.ts';
import { findHeader } from './header.ts';
import { fieldNames, matchNames } from './names.ts';
import type { Field } from './record-builder.ts';
import { countFilled, isFilled, type TableRow, usualWidth } from './row.ts';
import { notationOf, TypedColumn } from './typed-column.ts';

/** What the first rows say about all the others. */
export interface Layout {
  /** 0 if there is no header. */
  headerLine: number;
  fields: Field[];
  /** Whether the rows have `values`. */
  hasValues: boolean;
  /** The fewest and most cells in a good row. They differ when the header or the rows end with spare delimiters. */
  least: number;
  most: number;
}

/** `top` is the first rows that are not empty. */
export function findLayout(top: [TableRow, ...TableRow[]], options: ReadOptions, commaIsUsual: boolean): Layout {
  const types = new Map(Object.entries(options.columns ?? {}));
  const wanted = [...types.keys()];
  const header = chooseHeader(top, options.header, wanted);
  const { cells, line, fault } = header;
  if (fault) throw invalid(`line ${line}: in the header, ${fault}`);

  const below = top.filter((row) => row.line > line && countFilled(row, 2) >= Math.min(2, cells.length));
  const usual = usualWidth(below).width;
  const hasSpareCells = below.every(
    (row) => row.cells.length >= usual && !row.cells.slice(cells.length).some(isFilled),
  );
  const most = hasSpareCells ? Math.max(usual, cells.length) : cells.length;

  const names = line === 0 ? fieldNames(cells) : matchNames(header, wanted);
  const fields = names.map((name, index): Field => {
    const type = types.get(name);
    const notation = type && type !== 'string' ? notationOf(type, options, commaIsUsual) : undefined;
    return {
      name,
      optional: line > 0 && !type && !isFilled(cells[index] ?? ''),
      isText: type === 'string',
      typed: notation && new TypedColumn(name, index, notation, options),
    };
  });
  const named = fields.findLastIndex(({ optional }) => !optional) + 1;
  const least = Math.max(named, Math.min(usual, cells.length));
  return { headerLine: line, fields, hasValues: top[0].values !== undefined, least, most };
}

function chooseHeader(top: [TableRow, ...TableRow[]], header: ReadOptions['header'], wanted: string[]): TableRow {
  const [first] = top;
  if (header === undefined) return findHeader(top, wanted);
  if (header === false) {
    const length = Math.max(wanted.length, usualWidth(top).width);
    return { cells: Array.from({ length }, (_, index) => wanted[index] ?? ''), line: 0, fault: undefined };
  }
  if (first.line !== header) throw noHeaderAt(header);
  return first;
}

export function noHeaderAt(line: number): Error {
  return invalid(`\`header\` is line ${line}, but no row with anything in it starts there`);
}

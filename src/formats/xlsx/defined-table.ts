import { countFilled, isFilled } from '../table/row.ts';
import type { Attributes } from '../xml/scan.ts';
import type { SheetRow } from './cells.ts';
import { columnOf } from './references.ts';

/** A range that its author formatted as a table, which says where the data is better than any guess. */
export interface DefinedTable {
  headerLine: number;
  /** Whether a row is the table's totals, or a note below it. */
  isAside(row: SheetRow): boolean;
}

/** The sheet's only table, unless the first rows show that it stands beside other data. */
export function definedTable(tables: readonly Attributes[], top: readonly SheetRow[]): DefinedTable | undefined {
  const [{ ref = '', headerRowCount, totalsRowCount = '0' } = {}, second] = tables;
  const [, left = '', first, right = '', last] = /^([A-Z]+)(\d+):([A-Z]+)(\d+)$/.exec(ref) ?? [];
  const header = top.find(({ line }) => line === Number(first));
  if (second || !header || headerRowCount === '0') return undefined;
  const [from, to] = [columnOf(left), columnOf(right)];
  if (header.cells.some((cell, column) => isFilled(cell) && (column < from || column > to))) return undefined;

  const end = Number(last);
  // Programs append records to a sheet without extending its table, so a row below it may still be one.
  const isNote = (row: SheetRow) =>
    countFilled(row) * 2 <= to - from + 1 && row.values.every((value) => value === null || typeof value === 'string');
  return {
    headerLine: header.line,
    isAside: (row) => (row.line > end ? isNote(row) : row.line > end - Number(totalsRowCount)),
  };
}

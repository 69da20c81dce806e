import type { Value } from '../../values/value.ts';

/** As wide as a sheet can be. A header becomes code, so there has to be an end to it. */
export const MOST_CELLS = 16_384;

/** A row as the format gives it, before anything is known of what it means. */
export interface TableRow {
  cells: string[];
  /** What the cells hold, in a format whose cells have types of their own. */
  values?: Value[];
  /** Where it starts, counted from 1. */
  line: number;
  /** Why the cells cannot be trusted. */
  fault: string | undefined;
}

export function isFilled(cell: string): boolean {
  return cell.charCodeAt(0) > 32 && cell.charCodeAt(0) < 127 ? true : cell.trim() !== '';
}

/** Counts the cells with something in them, and stops at `enough`. */
export function countFilled({ cells }: TableRow, enough = cells.length): number {
  let count = 0;
  for (let i = 0; i < cells.length && count < enough; i++) if (isFilled(cells[i] ?? '')) count++;
  return count;
}

/** Whether a cell looks like a number, an amount or a date, rather than a name or a remark. */
export function isFigure(cell: string): boolean {
  return cell.length < 100 && /^[-+(\p{Sc} ]*\d[-+\d.,:/'%)\p{Sc}\sTZ]*$/u.test(cell);
}

/** The number of cells that most rows have, and how many have it. Of equals, the first wins. */
export function usualWidth(rows: readonly TableRow[]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width, count] = [...counts].reduce((best, next) => (next[1] > best[1] ? next : best), [0, 0]);
  return { width, count };
}

/** A cell as a message quotes it. */
export function showCell(cell: string): string {
  return JSON.stringify(cell.length > 60 ? `${cell.slice(0, 60)}…` : cell);
}

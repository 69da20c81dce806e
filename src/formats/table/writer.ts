import { invalid } from '../../values/data-error.ts';
import { isGeometry } from '../../values/geometry/geometry.ts';
import { toWkt } from '../../values/geometry/wkt.ts';
import { toJson } from '../../values/json.ts';
import { getField, type Row, type Value } from '../../values/value.ts';

/** Without `columns`, the header has the fields of this many records. */
const SURVEYED = 1000;

/** How a format spells a table. */
export interface TableSyntax {
  cell(value: Value, name: string): string;
  header(names: readonly string[]): string[];
  /** An early row lacks the cells of fields that turned up after it. */
  line(cells: string[], width: number): string;
}

/** A list or an object as the text of one cell. */
export function nestedText(value: Row | Value[]): string {
  return isGeometry(value) ? toWkt(value) : toJson(value);
}

/** Settles a table's header, and gives the text of its rows. */
export function tableWriter(columns: readonly string[] | undefined, { cell, header, line }: TableSyntax) {
  const names = [...(columns ?? [])];
  const known = new Set(names);
  /** Cells rather than records, which later steps may change. Gone once the header is written. */
  let held: string[][] | undefined = [];
  let count = 0;

  const cellsOf = (row: Row) => names.map((name) => cell(getField(row, name), name));

  function release(rows: string[][]): string {
    held = undefined;
    return names.length === 0 ? '' : [header(names), ...rows].map((cells) => line(cells, names.length)).join('');
  }

  function survey(row: Row): void {
    for (const name in row) {
      if (known.has(name)) continue;
      if (!held) {
        throw invalid(
          `record ${count} has the field "${name}", which none of the first ${SURVEYED} has, ` +
            'so it is not in the header; list the fields to write in `columns`',
        );
      }
      known.add(name);
      names.push(name);
    }
  }

  return {
    write(rows: readonly Row[]): string {
      let text = columns && held ? release(held) : '';
      for (const row of rows) {
        count++;
        if (!columns) survey(row);
        if (!held) text += names.length === 0 ? '' : line(cellsOf(row), names.length);
        else if (held.push(cellsOf(row)) === SURVEYED) text += release(held);
      }
      return text;
    },
    end: () => (held ? release(held) : ''),
  };
}

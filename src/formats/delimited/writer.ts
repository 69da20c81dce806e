import { invalid } from '../../values/data-error.ts';
import { toJson } from '../../values/json.ts';
import { getField, type Row, type Value } from '../../values/value.ts';
import type { Writer } from '../format.ts';
import type { WriteOptions } from '../options.ts';

/** Without `columns`, the header has the fields of this many records. */
const SURVEYED = 1000;

const formula = /^(?:\s*[-=+@＝＋－＠]|[\t\r])/;
const negativeNumber = /^-(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const separator = /[,;\t|]/;

export function delimitedWriter(options: WriteOptions, usualDelimiter: string): Writer {
  const { columns, delimiter = usualDelimiter, keepFormulas } = options;
  const special = new RegExp(`["\\r\\n\\u{${delimiter.charCodeAt(0).toString(16)}}]`, 'u');
  const names = [...(columns ?? [])];
  const known = new Set(names);
  /** Cells rather than records, which later steps may change. Gone once the header is written. */
  let held: string[][] | undefined = [];
  let count = 0;

  function cell(value: Value): string {
    if (value === null) return '';
    let text = typeof value === 'object' ? toJson(value) : String(value);
    if (typeof value === 'string' && !keepFormulas && formula.test(text) && !negativeNumber.test(text))
      text = `'${text}`;
    return special.test(text) ? quote(text) : text;
  }

  const cellsOf = (row: Row) => names.map((name) => cell(getField(row, name)));

  function line(cells: string[]): string {
    if (names.length === 1) return `${unmistakable(cells[0] ?? '')}\n`;
    return `${cells.join(delimiter)}${delimiter.repeat(names.length - Math.max(cells.length, 1))}\n`;
  }

  function release(rows: string[][]): string {
    held = undefined;
    return names.length === 0 ? '' : [names.map(cell).map(unmistakable), ...rows].map(line).join('');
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
    write(rows) {
      let text = columns && held ? release(held) : '';
      for (const row of rows) {
        count++;
        if (!columns) survey(row);
        if (!held) text += names.length === 0 ? '' : line(cellsOf(row));
        else if (held.push(cellsOf(row)) === SURVEYED) text += release(held);
      }
      return text;
    },
    end: () => (held ? release(held) : ''),
  };
}

function quote(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Quotes a cell of the header, or of the only column, that a reader could take for several cells or for none. */
function unmistakable(cell: string): string {
  return cell === '' || (cell[0] !== '"' && separator.test(cell)) ? quote(cell) : cell;
}

import type { Value } from '../../values/value.ts';
import type { Writer } from '../format.ts';
import type { WriteOptions } from '../options.ts';
import { nestedText, tableWriter } from '../table/writer.ts';

const formula = /^(?:\s*[-=+@＝＋－＠]|[\t\r])/;
const negativeNumber = /^-(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const separator = /[,;\t|]/;

export function delimitedWriter(options: WriteOptions, usualDelimiter: string): Writer {
  const { columns, delimiter = usualDelimiter, keepFormulas } = options;
  const special = new RegExp(`["\\r\\n\\u{${delimiter.charCodeAt(0).toString(16)}}]`, 'u');

  function cell(value: Value): string {
    if (value === null) return '';
    let text = typeof value === 'object' ? nestedText(value) : String(value);
    if (typeof value === 'string' && !keepFormulas && formula.test(text) && !negativeNumber.test(text))
      text = `'${text}`;
    return special.test(text) ? quote(text) : text;
  }

  function line(cells: string[], width: number): string {
    if (width === 1) return `${unmistakable(cells[0] ?? '')}\n`;
    return `${cells.join(delimiter)}${delimiter.repeat(width - Math.max(cells.length, 1))}\n`;
  }

  return tableWriter(columns, { cell, header: (names) => names.map(cell).map(unmistakable), line });
}

function quote(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Quotes a cell of the header, or of the only column, that a reader could take for several cells or for none. */
function unmistakable(cell: string): string {
  return cell === '' || (cell[0] !== '"' && separator.test(cell)) ? quote(cell) : cell;
}

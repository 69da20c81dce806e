import { invalid } from '../../values/data-error.ts';
import { parseNumber } from '../../values/number.ts';
import { formatInstant, isDate, parseInstant } from '../../values/time.ts';
import type { Value } from '../../values/value.ts';
import { MOST_CELLS, type TableRow } from '../table/row.ts';
import { fromHexEscapes } from '../xml/escapes.ts';
import { type Attributes, localName, type Visitor } from '../xml/scan.ts';
import { columnName, columnOf } from './references.ts';
import { RichText } from './rich-text.ts';
import { fromSerial } from './serial-dates.ts';
import type { CellStyle, Sheet } from './workbook.ts';

export type SheetRow = Required<TableRow>;

export function emptyRow(line: number): SheetRow {
  return { cells: [], values: [], line, fault: undefined };
}

export function widen(row: SheetRow, width: number): SheetRow {
  while (row.cells.length < width) {
    row.cells.push('');
    row.values.push(null);
  }
  return row;
}

/** Turns a sheet's elements into rows, each of which ends with its last cell that has something in it. */
export class CellReader implements Visitor {
  /** For the owner to take. */
  readonly rows: SheetRow[] = [];
  inRecord = false;
  readonly #sheet: Sheet;
  readonly #inline = new RichText();
  #row = emptyRow(0);
  #column = -1;
  #cell: Attributes = {};
  #stored: string | undefined;
  #inValue = false;
  #hasFormula = false;

  constructor(sheet: Sheet) {
    this.#sheet = sheet;
  }

  open(qualified: string, attributes: Attributes): void {
    const name = localName(qualified);
    if (name === 'c') {
      this.#column = attributes.r ? columnOf(attributes.r) : this.#column + 1;
      this.#cell = attributes;
      this.#stored = undefined;
      this.#hasFormula = false;
    } else if (name === 'v') {
      this.#inValue = true;
      this.#stored = '';
    } else if (name === 'row') {
      this.#row = emptyRow(Number(attributes.r) || this.#row.line + 1);
      this.#column = -1;
      this.inRecord = true;
    } else if (name === 'f') this.#hasFormula = true;
    else if (this.inRecord) this.#inline.open(name);
  }

  text(text: string): void {
    if (this.#inValue) this.#stored += text;
    else this.#inline.add(text);
  }

  close(qualified: string): void {
    const name = localName(qualified);
    if (!this.inRecord) return;
    if (name === 'v') this.#inValue = false;
    else if (name === 'c') this.#endCell();
    else if (name === 'row') {
      this.inRecord = false;
      if (this.#row.cells.length > 0) this.rows.push(this.#row);
    } else this.#inline.close(name);
  }

  #endCell(): void {
    const row = this.#row;
    const column = this.#column;
    const style = this.#sheet.styles[Number(this.#cell.s ?? 0)];
    let value = this.#value(style);
    if (value === null || value === '') return;
    if (column < 0 || column >= MOST_CELLS) throw invalid(`line ${row.line}: a cell lies outside the sheet`);
    if (value === undefined) {
      const problem = this.#stored ? 'is damaged' : 'has a formula with no saved result; open the workbook and save it';
      row.fault ??= `cell ${columnName(column)}${row.line} ${problem}`;
      value = this.#stored || '=';
    }
    widen(row, column);
    row.values[column] = value;
    row.cells[column] =
      style?.digits && Number.isInteger(value) && Number(value) >= 0
        ? String(value).padStart(style.digits, '0')
        : String(value);
  }

  /** `undefined` if it cannot be known. */
  #value(style: CellStyle | undefined): Value | undefined {
    const stored = this.#stored;
    const type = this.#cell.t;
    if (type === 'inlineStr') return this.#inline.take() || (stored ?? null);
    if (type === 'str' && stored !== undefined) return fromHexEscapes(stored);
    if (!stored) return this.#hasFormula ? undefined : null;
    if (type === 's') return this.#sheet.strings[Number(stored)];
    if (type === 'b') return stored === '1' || stored === 'true';
    if (type === 'e') return stored;
    if (type === 'd') return isoCell(stored, style);
    const number = parseNumber(stored.trim());
    if (typeof number !== 'number' || !style?.kind) return number;
    return fromSerial(number, style.kind, this.#sheet.is1904) ?? number;
  }
}

function isoCell(text: string, style: CellStyle | undefined): string {
  const instant = parseInstant(text);
  if (instant === undefined || isDate(text)) return text;
  const time = formatInstant(instant);
  return style?.kind === 'date' ? time.replace('T00:00:00.000Z', '') : time;
}

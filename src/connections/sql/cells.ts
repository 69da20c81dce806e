import { parseJson } from '../../values/json.ts';
import { fromBigInt } from '../../values/number.ts';
import { formatInstant, parseInstant } from '../../values/time.ts';
import { type Row, setField, type Value } from '../../values/value.ts';

// What a database's cells become in a record. No driver's `Date` is used, since those depend on the host's zone.

export interface Column<Cell> {
  name: string;
  read(cell: Cell): Value;
}

/** A join's second `id` becomes `id_2`, as in a table, instead of replacing the first. */
export function columnsOf<Field extends { name: string }, Cell>(
  fields: readonly Field[],
  readerOf: (field: Field) => Column<Cell>['read'],
): Column<Cell>[] {
  const given = fields.map(({ name }) => name);
  const taken = new Set(given);
  return fields.map((field, index) => {
    let { name } = field;
    if (given.indexOf(name) < index) for (let count = 2; taken.has(name); count++) name = `${field.name}_${count}`;
    taken.add(name);
    return { name, read: readerOf(field) };
  });
}

export function rowOf<Cell>(columns: readonly Column<Cell>[], cells: readonly (Cell | null)[]): Row {
  const row: Row = {};
  let index = 0;
  for (const { name, read } of columns) {
    const cell = cells[index++] ?? null;
    setField(row, name, cell === null ? null : read(cell));
  }
  return row;
}

/** Any decimal of this many digits survives as a double. */
const SAFE_DIGITS = 15;

/** An integer or a decimal: a number if one holds it exactly, and else its text. */
export function exactNumber(text: string): Value {
  const number = Number(text);
  if (!Number.isFinite(number)) return text;
  if (text.length <= SAFE_DIGITS) return number;
  const [whole = '', decimals = ''] = text.split('.');
  const fraction = decimals.replace(/0+$/, '');
  if (fraction === '') return fromBigInt(BigInt(whole));
  const digits = (written: string) => written.replace(/e.*|\D/g, '').replace(/^0+/, '');
  return digits(String(number)) === digits(whole + fraction) ? number : text;
}

/** JSON has no NaN or Infinity, so those are text. */
export function finiteNumber(number: number): Value {
  return Number.isFinite(number) ? number : String(number);
}

/** A time without a zone counts as UTC. What is no time at all, such as `infinity`, stays as it is. */
export function utcTime(text: string): Value {
  const instant = parseInstant(text);
  return instant === undefined ? text : formatInstant(instant);
}

export function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
}

/** SQLite lets anything into a JSON column, and a bad cell must not break a driver's event handler. */
export function jsonOrText(text: string, nesting: number): Value {
  try {
    return parseJson(text, nesting);
  } catch {
    return text;
  }
}

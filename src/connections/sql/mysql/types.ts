import mysql, { type FieldPacket } from 'mysql2';
import { formatInstant, parseInstant } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import { base64, exactNumber, jsonOrText, utcTime } from '../cells.ts';

const { Types, TypedParameter } = mysql;

/** For the driver's settings in `MysqlLine`, under which big numbers, times and JSON all come as text. */
export function readerOf(field: FieldPacket, nesting: number): (cell: unknown) => Value {
  const { columnType, columnLength, extendedFormat } = field;
  if (columnType === Types.JSON || extendedFormat === 'json') return (cell) => jsonOrText(String(cell), nesting);
  // `boolean` is stored as `tinyint(1)`.
  if (columnType === Types.TINY && columnLength === 1)
    return (cell) => (cell === 0 || cell === 1 ? cell === 1 : Number(cell));
  switch (columnType) {
    case Types.LONGLONG:
    case Types.DECIMAL:
    case Types.NEWDECIMAL:
      return (cell) => exactNumber(String(cell));
    case Types.DATETIME:
    case Types.TIMESTAMP:
      return (cell) => utcTime(String(cell));
    case Types.FLOAT:
      return (cell) => shortestFloat(Number(cell));
    case Types.BIT:
      return (cell) => (Buffer.isBuffer(cell) ? exactNumber(BigInt(`0x0${cell.toString('hex')}`).toString()) : null);
    default:
      // What is left is text, a number, or a geometry or vector as plain objects and lists.
      return (cell) => (cell instanceof Uint8Array ? base64(cell) : (cell as Value));
  }
}

/** A 32-bit 0.1 arrives as 0.10000000149. */
function shortestFloat(float: number): number {
  return (
    [6, 7, 8, 9].map((digits) => Number(float.toPrecision(digits))).find((near) => Math.fround(near) === float) ?? float
  );
}

/** The driver would send an integer as a double, and a big one as text, which MySQL compares as a double. */
export function parameterOf(value: Value): unknown {
  if (typeof value !== 'bigint') return Number.isSafeInteger(value) ? TypedParameter.BIGINT(Number(value)) : value;
  return BigInt.asIntN(64, value) === value ? TypedParameter.BIGINT(value) : TypedParameter.DECIMAL(String(value));
}

/** An ISO 8601 time as MySQL spells it, in UTC. Any other value is unchanged. */
export function asDatetime(value: Value): Value {
  const instant = typeof value === 'string' && /T.*(?:Z|[-+]\d\d:\d\d)$/.test(value) ? parseInstant(value) : undefined;
  return instant === undefined ? value : formatInstant(instant).replace('T', ' ').slice(0, -1);
}

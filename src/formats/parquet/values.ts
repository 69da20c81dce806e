import { isUtf8 } from 'node:buffer';
import type { ParquetParsers, SchemaElement, SchemaTree } from 'hyparquet';
import { parseJson } from '../../values/json.ts';
import { fromBigInt } from '../../values/number.ts';
import { formatInstant } from '../../values/time.ts';
import { type Row, setField, type Value } from '../../values/value.ts';
import { fromWkb } from '../geo/wkb.ts';
import { clockTime } from '../xlsx/serial-dates.ts';

const DAY = 86_400_000;
const perMillisecond = { MILLIS: 1, MICROS: 1000, NANOS: 1_000_000 };
/** Any decimal with no more digits than this survives as a number. */
const EXACT_DIGITS = 15;

export function parsersFor(nesting: number): Partial<ParquetParsers> {
  const geometry = (bytes: Uint8Array) => bytes && fromWkb(bytes);
  return {
    dateFromDays: (days) => formatInstant(days * DAY).replace(/T.*/, ''),
    jsonFromBytes: (bytes) => bytes && parseJson(Buffer.from(bytes).toString(), nesting),
    geometryFromBytes: geometry,
    geographyFromBytes: geometry,
  };
}

/** hyparquet would round decimals. Under the newer of their two labels alone, it leaves their digits as they are. */
export function keepDecimals(element: SchemaElement): SchemaElement {
  if (element.converted_type !== 'DECIMAL') return element;
  const { converted_type: _, precision = 0, scale = 0, ...rest } = element;
  return { ...rest, logical_type: { type: 'DECIMAL', precision, scale } };
}

/** What hyparquet decoded for a node of the schema, as JSON data. */
export function toValue(decoded: unknown, node: SchemaTree | undefined): Value {
  if (typeof decoded === 'string' || typeof decoded === 'boolean') return decoded;
  if (typeof decoded === 'number' || typeof decoded === 'bigint') return fromNumber(decoded, node?.element);
  if (decoded === null || typeof decoded !== 'object') return null;
  if (decoded instanceof Date) return formatInstant(decoded.getTime());
  if (decoded instanceof Uint8Array) return fromBytes(Buffer.from(decoded), node?.element);
  if (Array.isArray(decoded)) {
    const itemNode = node && elementNode(node);
    return decoded.map((item) => toValue(item, itemNode));
  }
  const entryNode = node && isLabelled(node, 'MAP') ? node.children[0]?.children[1] : undefined;
  const row: Row = {};
  for (const [name, inner] of Object.entries(decoded)) {
    setField(row, name, toValue(inner, entryNode ?? node?.children.find(({ element }) => element.name === name)));
  }
  return row;
}

function isLabelled({ element }: SchemaTree, label: 'LIST' | 'MAP'): boolean {
  return element.converted_type === label || element.logical_type?.type === label;
}

/** A list's elements are two levels down, or in older files one level or none. */
function elementNode(node: SchemaTree): SchemaTree | undefined {
  if (!isLabelled(node, 'LIST')) return node;
  const [repeated] = node.children;
  return repeated?.children.length === 1 ? repeated.children[0] : repeated;
}

function fromNumber(number: number | bigint, element: SchemaElement | undefined): Value {
  const type = element?.logical_type;
  if (type?.type === 'DECIMAL') return fromDecimal(BigInt(number), type.scale);
  const legacy = element?.converted_type;
  const unit =
    type?.type === 'TIME' ? type.unit : legacy === 'TIME_MILLIS' ? 'MILLIS' : legacy === 'TIME_MICROS' && 'MICROS';
  if (unit) return clockTime(Math.floor(Number(number) / perMillisecond[unit]));
  if (typeof number === 'bigint') return fromBigInt(number);
  return Number.isFinite(number) ? number : null;
}

/** Older writers do not mark text as such. */
function fromBytes(bytes: Buffer, element: SchemaElement | undefined): Value {
  const type = element?.logical_type;
  if (type?.type !== 'DECIMAL') return bytes.toString(isUtf8(bytes) ? 'utf8' : 'base64');
  return fromDecimal(BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`)), type.scale);
}

/** A number where that loses nothing, and otherwise text. */
function fromDecimal(units: bigint, scale: number): Value {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  const whole = (units < 0n ? '-' : '') + digits.slice(0, digits.length - scale);
  const fraction = digits.slice(digits.length - scale).replace(/0+$/, '');
  if (fraction === '') return fromBigInt(BigInt(whole));
  const text = `${whole}.${fraction}`;
  const isExact = (whole + fraction).replace(/^[-0]+/, '').length <= EXACT_DIGITS || String(Number(text)) === text;
  return isExact ? Number(text) : text;
}

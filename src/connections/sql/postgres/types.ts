import pg from 'pg';
import { toJson } from '../../../values/json.ts';
import type { Value } from '../../../values/value.ts';
import { exactNumber, finiteNumber, jsonOrText, utcTime } from '../cells.ts';

type Read = (text: string, nesting: number) => Value;
type Nested = string | null | Nested[];

const float: Read = (text) => finiteNumber(Number(text));
const asText: Read = (text) => text;

/** The id of each type, the id of an array of it, and how its text is read. Any other type stays text. */
const types: [number, number, Read][] = [
  [16, 1000, (text) => text === 't'],
  [17, 1001, (text) => Buffer.from(text.slice(2), 'hex').toString('base64')],
  [19, 1003, asText],
  [20, 1016, exactNumber],
  [21, 1005, Number],
  [23, 1007, Number],
  [25, 1009, asText],
  [26, 1028, Number],
  [114, 199, jsonOrText],
  [700, 1021, float],
  [701, 1022, float],
  [1042, 1014, asText],
  [1043, 1015, asText],
  [1082, 1182, asText],
  [1114, 1115, utcTime],
  [1184, 1185, utcTime],
  [1700, 1231, exactNumber],
  [2950, 2951, asText],
  [3802, 3807, jsonOrText],
];

const TEXT_ARRAY: number = 1009;
const splitArray: (text: string) => Nested = pg.types.getTypeParser(TEXT_ARRAY);

function arrayOf(read: Read): Read {
  const each = (item: Nested, nesting: number): Value =>
    Array.isArray(item) ? item.map((inner) => each(inner, nesting)) : item === null ? null : read(item, nesting);
  return (text, nesting) => each(splitArray(text), nesting);
}

const readers = new Map(
  types.flatMap(([id, arrayId, read]): [number, Read][] => [
    [id, read],
    [arrayId, arrayOf(read)],
  ]),
);

export function readerOf(type: number, nesting: number): (text: string) => Value {
  const read = readers.get(type) ?? asText;
  return (text) => read(text, nesting);
}

/** A value in PostgreSQL's text form. */
export function textOf(value: Value): string | null {
  if (value === null) return null;
  if (!Array.isArray(value)) return typeof value === 'object' ? toJson(value) : String(value);
  const items = value.map((item) =>
    item === null || Array.isArray(item) ? (textOf(item) ?? 'NULL') : `"${textOf(item)?.replace(/["\\]/g, '\\$&')}"`,
  );
  return `{${items.join(',')}}`;
}

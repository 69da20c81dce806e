import { fromBigInt, isNumeric } from './number.ts';
import { getField, isRow, type Value } from './value.ts';

/** Deep equality. The order of an object's fields does not matter. */
export function isEqual(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (isNumeric(a) && isNumeric(b)) return a <= b && a >= b;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => isEqual(item, b[i] ?? null));
  }
  if (!isRow(a) || !isRow(b)) return false;
  const names = Object.keys(a);
  if (names.length !== Object.keys(b).length) return false;
  return names.every((name) => Object.hasOwn(b, name) && isEqual(getField(a, name), getField(b, name)));
}

/** Orders two numbers, two texts (by UTF-16 code unit) or two booleans. Any other pair has no order. */
export function compare(a: Value, b: Value): number | undefined {
  if (a === null || b === null || typeof a === 'object') return undefined;
  if (typeof a !== typeof b && !(isNumeric(a) && isNumeric(b))) return undefined;
  return a < b ? -1 : a > b ? 1 : 0;
}

export type Key = null | boolean | number | bigint | string;

/** A key for a `Map` or `Set`: equal values, and only those, have the same one. */
export function keyOf(value: Value): Key {
  if (typeof value === 'string') return value.charCodeAt(0) === 0 ? `\0${JSON.stringify(value)}` : value;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return fromBigInt(BigInt(value));
  return typeof value === 'object' && value !== null ? `\0${canonicalJson(value)}` : value;
}

/** JSON with each object's fields in order of name. */
export function canonicalJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isRow(value)) return typeof value === 'string' ? JSON.stringify(value) : String(keyOf(value));
  const fields = Object.keys(value)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${canonicalJson(getField(value, name))}`);
  return `{${fields.join(',')}}`;
}

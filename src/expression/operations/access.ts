import { isNumeric } from '../../values/number.ts';
import { getField, isRow, type Row, type Value } from '../../values/value.ts';
import { checkListLength } from './bounds.ts';
import { describeOperand, errorAt, type Site } from './site.ts';

export function field(target: Value, name: string): Value {
  if (isRow(target)) return getField(target, name);
  return name === 'length' && isSequence(target) ? target.length : null;
}

export function item(target: Value, index: number): Value {
  return isSequence(target) ? (target[index] ?? null) : field(target, String(index));
}

/** `target[key]`, where the site's operand is the key. */
export function member(target: Value, key: Value, site: Site): Value {
  if (typeof key === 'number') return item(target, key);
  return key === null ? null : field(target, fieldName(key, site));
}

/** A number may name a field, since the keys of a YAML map such as `{ 404: missing }` are text. */
export function fieldName(key: Value, site: Site): string {
  if (typeof key === 'string' || isNumeric(key)) return String(key);
  throw errorAt(site, `${describeOperand(site, 0, key)}, but a key is text or a number`);
}

export function spreadItems(value: Value, site: Site): Value[] {
  if (value === null) return [];
  if (!Array.isArray(value)) throw errorAt(site, `${describeOperand(site, 0, value)}, but only a list spreads here`);
  return value;
}

export function spreadFields(value: Value, site: Site): Row | null {
  if (value === null || isRow(value)) return value;
  throw errorAt(site, `${describeOperand(site, 0, value)}, but only an object or null spreads here`);
}

/** Joins lists, having checked the size of the result. */
export function concatenate(lists: Value[][]): Value[] {
  const length = lists.reduce((sum, list) => sum + list.length, 0);
  checkListLength(length);
  const joined = new Array<Value>(length);
  let index = 0;
  for (const list of lists) for (const value of list) joined[index++] = value;
  return joined;
}

function isSequence(value: Value): value is string | Value[] {
  return typeof value === 'string' || Array.isArray(value);
}

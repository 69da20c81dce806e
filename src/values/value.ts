/** JSON data. An integer is a `bigint` only beyond ±(2^53 − 1), so each number has one form. */
export type Value = null | boolean | number | bigint | string | Value[] | Row;

/** A record: what flows between steps. */
export interface Row {
  [field: string]: Value;
}

export function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a field whose name comes from a user. Only the record's own data is reachable. */
export function getField(row: Row, name: string): Value {
  return Object.hasOwn(row, name) ? (row[name] ?? null) : null;
}

/** Writes a field whose name comes from a user. A plain assignment to `__proto__` would swap the prototype. */
export function setField(row: Row, name: string, value: Value): void {
  if (name !== '__proto__') row[name] = value;
  else Object.defineProperty(row, name, { value, writable: true, enumerable: true, configurable: true });
}

/** A value's type as messages name it: "price is text". */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return 'null';
  if (typeof value === 'string') return 'text';
  if (typeof value === 'number' || typeof value === 'bigint') return 'a number';
  if (typeof value === 'boolean') return 'true or false';
  return Array.isArray(value) ? 'a list' : 'an object';
}

/** A copy to add fields to. On Node 20, adding one to a spread copy takes ten times as long. */
export function copyRow(row: Row): Row {
  return Object.hasOwn(row, '__proto__') ? { ...row } : Object.assign({}, row);
}

/** The fields of both. Where both have one, it is the second's. */
export function mergeRows(first: Row, second: Row): Row {
  return Object.hasOwn(second, '__proto__') ? { ...first, ...second } : Object.assign(copyRow(first), second);
}

/** A copy that shares nothing with the original. */
export function copyValue<T extends Value>(value: T): T;
export function copyValue(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyValue);
  if (!isRow(value)) return value;
  const copy = copyRow(value);
  for (const name in copy) {
    const inner = copy[name];
    if (typeof inner === 'object') setField(copy, name, copyValue(inner));
  }
  return copy;
}

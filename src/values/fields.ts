import { type Key, keyOf } from './compare.ts';
import { invalid } from './data-error.ts';
import { describeType, getField, isRow, type Row, setField, type Value } from './value.ts';

// Steps name fields in one way: `address.city` is the field of exactly that name if the record has one, and else
// `city` inside `address`. Each accessor is a function of its own, which lets V8 specialise it to its records' shape.

function pathOf(name: string): string[] | undefined {
  const parts = name.split('.');
  return parts.length > 1 && !parts.includes('') ? parts : undefined;
}

/** Gives `undefined` for a missing field. */
export type FieldReader = (row: Row) => Value | undefined;
export type FieldWriter = (row: Row, value: Value) => void;

export function fieldReader(name: string): FieldReader {
  const direct: FieldReader =
    name in Object.prototype
      ? (row) => (Object.hasOwn(row, name) ? row[name] : undefined)
      : // The source is fixed but for one JSON string.
        (new Function('row', `return row[${JSON.stringify(name)}]`) as FieldReader);
  const path = pathOf(name);
  if (!path) return direct;
  return (row) => {
    let value = direct(row);
    if (value !== undefined) return value;
    value = row;
    for (const part of path) {
      if (Array.isArray(value)) value = /^\d+$/.test(part) ? value[Number(part)] : undefined;
      else value = isRow(value) && Object.hasOwn(value, part) ? value[part] : undefined;
    }
    return value;
  };
}

/** Writes the field of exactly this name. */
export function ownFieldWriter(name: string): FieldWriter {
  if (name === '__proto__') return (row, value) => setField(row, name, value);
  // The source is fixed but for one JSON string.
  return new Function('row', 'value', `row[${JSON.stringify(name)}] = value`) as FieldWriter;
}

/** Changes only `row` itself: the objects on a path are copied, since other records may share them. */
export function fieldWriter(name: string): FieldWriter {
  const direct = ownFieldWriter(name);
  const path = pathOf(name);
  if (!path) return direct;
  const last = path.pop() ?? name;
  return (row, value) => {
    if (Object.hasOwn(row, name)) return direct(row, value);
    let parent = row;
    for (const part of path) {
      const inner = getField(parent, part) ?? {};
      if (!isRow(inner)) throw invalid(`cannot set ${name}: ${part} is ${describeType(inner)}, not an object`);
      const copy = { ...inner };
      setField(parent, part, copy);
      parent = copy;
    }
    setField(parent, last, value);
  };
}

/** A copy of the record without these fields. */
export function fieldRemover(names: readonly string[]): (row: Row) => Row {
  const removed = new Set(names);
  const nested = names.flatMap((name) => {
    const [head, ...rest] = pathOf(name) ?? [];
    return head === undefined ? [] : [{ name, head, remove: fieldRemover([rest.join('.')]) }];
  });
  return (row) => {
    const copy: Row = {};
    for (const name in row) if (!removed.has(name)) setField(copy, name, row[name] ?? null);
    for (const { name, head, remove } of nested) {
      const inner = getField(copy, head);
      if (isRow(inner) && !Object.hasOwn(row, name)) setField(copy, head, remove(inner));
    }
    return copy;
  };
}

/** One key for the values of these fields together. A missing field counts as null. */
export function keyReader(names: readonly string[]): (row: Row) => Key {
  const readers = names.map(fieldReader);
  const [only] = readers;
  if (only && readers.length === 1) return (row) => keyOf(only(row) ?? null);
  return (row) => keyOf(readers.map((read) => read(row) ?? null));
}

/** Copies these fields into another record, each to where it stood. A missing one becomes null. */
export function fieldPicker(names: readonly string[]): (from: Row, to: Row) => Row {
  const fields = names.map((name) => ({
    name,
    read: fieldReader(name),
    write: fieldWriter(name),
    writeOwn: pathOf(name) && ownFieldWriter(name),
  }));
  return (from, to) => {
    for (const { name, read, write, writeOwn } of fields) {
      (writeOwn && Object.hasOwn(from, name) ? writeOwn : write)(to, read(from) ?? null);
    }
    return to;
  };
}

import { getField, isRow, type Row, setField, type Value } from '../values/value.ts';

export function toRecord(value: Value): Row {
  return isRow(value) ? value : { value };
}

/** The record with exactly these fields. */
export function withColumns(row: Row, columns: readonly string[]): Row {
  const chosen: Row = {};
  for (const name of columns) setField(chosen, name, getField(row, name));
  return chosen;
}

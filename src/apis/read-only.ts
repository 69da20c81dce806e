import { innerSchemas } from '../pipeline/schemas.ts';
import type { Cursor } from '../source/cursor.ts';
import { type Schema, SchemaSet } from '../values/schema.ts';
import { copyValue, getField, isRow, type Row } from '../values/value.ts';
import { branches } from './from-text.ts';

const known = new WeakMap<SchemaSet, SchemaSet>();

/** As OpenAPI has it, a request need not hold a required property that is `readOnly`, such as an id. */
export function forRequests(
  at: Cursor,
  schema: Schema | undefined,
  set: SchemaSet,
): { schema: Schema | undefined; schemas: SchemaSet } {
  const isReadOnly = (owner: Row, name: string) =>
    branches(owner, set).some(
      ({ properties }) =>
        isRow(properties) && branches(getField(properties, name), set).some(({ readOnly }) => readOnly),
    );

  function relax(place: Cursor): void {
    const { value } = place;
    if (isRow(value) && Array.isArray(value.required))
      value.required = value.required.filter((name) => !isReadOnly(value, String(name)));
    for (const inner of innerSchemas(place)) relax(inner);
  }
  function relaxed(original: Schema): Schema {
    const copy = copyValue(original);
    relax(at.holding(copy));
    return copy;
  }

  const definitions =
    known.get(set) ??
    SchemaSet.of(Object.fromEntries(Object.entries(set.definitions).map(([name, one]) => [name, relaxed(one)])));
  known.set(set, definitions);
  return { schema: schema === undefined ? undefined : relaxed(schema), schemas: definitions };
}

import { invalid } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';
import { getField, type Row, setField, type Value } from '../values/value.ts';
import type { ReadBatch } from './format.ts';
import type { ReadOptions } from './options.ts';
import { loosely } from './table/names.ts';
import { notationOf, TypedColumn } from './table/typed-column.ts';

/** How many records are read past a value with two meanings, in search of one that settles it. */
const LOOK_AHEAD = 10_000;

interface TypedField {
  name: string;
  /** `undefined` for text. */
  column: TypedColumn | undefined;
}

/** What to type, of the value in a field. */
type Content = (value: Value) => Value;

/** Applies `columns` and `crs` to the records of a format that is no table, by the rules of a table's cells. */
export function typeFields(
  batches: AsyncIterable<ReadBatch>,
  options: ReadOptions,
  content: Content = (value) => value,
): AsyncIterable<ReadBatch> {
  const types: ReadOptions['columns'] = options.crs ? { geometry: 'geometry', ...options.columns } : options.columns;
  const fields = Object.entries(types ?? {}).map(([name, type]) => ({
    name,
    column: type === 'string' ? undefined : new TypedColumn(name, 0, notationOf(type, options, false), options),
  }));
  return fields.length === 0 ? batches : typed(batches, fields, content);
}

async function* typed(batches: AsyncIterable<ReadBatch>, fields: TypedField[], content: Content) {
  const columns = fields.flatMap(({ column }) => column ?? []);
  let waiting: ReadBatch[] = [];
  let count = 0;
  let isFirst = true;

  function release(): ReadBatch[] {
    for (const column of columns) column.presume(columns);
    const ready = waiting.map((batch) => convert(batch, fields, content));
    waiting = [];
    count = 0;
    return ready;
  }

  for await (const batch of batches) {
    if (isFirst) for (const { name } of fields) checkSpelling(name, batch.rows);
    isFirst = false;
    for (const column of columns) {
      for (const [index, row] of batch.rows.entries()) {
        const value = content(getField(row, column.name));
        if (column.learnsFrom(value)) column.weigh(value, batch.place(index));
      }
    }
    waiting.push(batch);
    count += batch.rows.length + (batch.rejected?.length ?? 0);
    if (count > LOOK_AHEAD || !columns.some((column) => column.inDoubt)) yield* release();
  }
  yield* release();
}

/** A record may lack any field, so only a name that is there in another spelling shows a mistake. */
function checkSpelling(name: string, rows: readonly Row[]): void {
  if (rows.some((row) => Object.hasOwn(row, name))) return;
  const meant = Object.keys(rows[0] ?? {}).find((other) => loosely(other) === loosely(name));
  if (meant !== undefined) throw invalid(`\`columns\` names the field "${name}", but the file spells it "${meant}"`);
}

function convert(batch: ReadBatch, fields: TypedField[], content: Content): ReadBatch {
  const rejected = batch.rejected ?? [];
  const kept: number[] = [];
  const rows = batch.rows.filter((row, index) => {
    const given = fields.map(({ name }) => content(getField(row, name)));
    const values = given.map((value, i) => {
      const column = fields[i]?.column;
      return column ? column.readValue(value) : value === null ? null : textOf(value);
    });
    if (values.includes(undefined)) {
      const faults = given.flatMap(
        (value, i) => (values[i] === undefined && fields[i]?.column?.explain(textOf(value))) || [],
      );
      rejected.push({ row, error: invalid(`${batch.place(index)}: ${faults.join('; ')}`) });
      return false;
    }
    for (const [i, { name }] of fields.entries()) setField(row, name, values[i] ?? null);
    return kept.push(index);
  });
  return { rows, rejected, place: (index) => batch.place(kept[index] ?? index) };
}

function textOf(value: Value): string {
  return typeof value === 'string' ? value : toJson(value);
}

import * as z from 'zod';
import { andThen } from '../pipeline/flow.ts';
import { fieldName, fieldNames } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';
import { isEqual, type Key } from '../values/compare.ts';
import { DataError, invalid } from '../values/data-error.ts';
import { fieldReader, fieldWriter, keyReader } from '../values/fields.ts';
import { isNumeric, parseNumber } from '../values/number.ts';
import { copyRow, describeType, getField, type Row, setField, type Value } from '../values/value.ts';
import { joinIndexes, type KeyPairs, keyOption, linkKey } from './join-index.ts';
import { linkOtherSide, otherFileOptions, otherSideOptions } from './other-side.ts';

const spec = z.strictObject({
  file: otherSideOptions.file.describe('The file that holds the records as they were.'),
  with: otherSideOptions.with.describe('Instead of `file`: the step, or `<id>.<port>`, that gives them.'),
  on: keyOption.describe('The key: names that both sides use; or our field: their field, for each part of it.'),
  fields: fieldNames.optional().describe('The fields to compare. Default: all that either record has.'),
  ignore: fieldNames.optional().describe('Instead of `fields`: those not to compare.'),
  into: fieldName.default('changes').describe('The field of an updated record that gets `{ <field>: { from, to } }`.'),
  ...otherFileOptions,
});

export const compare = defineStep({
  name: 'compare',
  summary: 'Finds what changed since an earlier set of records, by key. Unchanged records leave by the main port.',
  options: spec,
  ports: {
    inserted: 'the records whose key is new',
    updated: 'the records that differ, each with its `changes`',
    deleted: 'the earlier records whose key did not come',
  },
  example: {
    files: { 'resources/items.json': '[{ "code": "A1", "price": 4 }]' },
    input: [{ code: 'A1', price: 5 }],
    steps: `
- id: since
  compare: { file: resources/items.json, on: code }
- from: since.updated
  select: [code, changes]`,
    output: [{ code: 'A1', changes: { price: { from: 4, to: 5 } } }],
  },
  link(options, linker) {
    const { at } = linker;
    const { fields, ignore = [] } = options;
    const on = linkKey(options.on, at.at('on'));
    if (!on) return undefined;
    if (fields && options.ignore) return at.error('compare takes either "fields" or "ignore"');
    const [ours, theirs] = [on.map(([name]) => name), on.map(([, name]) => name)];
    const other = linkOtherSide(options, linker, earlierSets(on, fields ?? []), [...theirs, ...(fields ?? [])]);
    if (!other) return undefined;
    if (other.byRecord) return at.at('file').error('compare looks at one whole file, so its path cannot use "row"');
    const keyOf = wholeKeyReader(ours);
    const changesOf = fields ? namedChanges(fields) : allChanges(new Set([...ours, ...theirs, ...ignore]));
    const writeChanges = fieldWriter(options.into);

    return {
      side: other.side,
      start(run, out) {
        const [inserted, updated, deleted] = [out.port('inserted'), out.port('updated'), out.port('deleted')];
        const seen = new Set<Key>();

        function sort(row: Row, earlier: EarlierSet): void {
          const key = keyOf(row);
          if (seen.has(key)) throw new DataError('conflict', `an earlier record has the same ${ours.join(', ')}`);
          seen.add(key);
          const before = earlier.byKey.get(key);
          if (!before) {
            try {
              earlier.checkKeyTypes(row);
            } catch (error) {
              // Were this only rejected, every earlier record would go on to count as deleted.
              throw out.failure(error);
            }
          }
          const changes = before && changesOf(before, row);
          if (!changes) (before ? out : inserted).send(row);
          else {
            const changed = copyRow(row);
            writeChanges(changed, changes);
            updated.send(changed);
          }
        }

        const lookup = other.start(run, sort);
        return {
          ...lookup,
          end: () =>
            andThen(lookup.indexFor(null), ({ byKey }) => {
              for (const [key, row] of byKey) if (!seen.has(key)) deleted.send(row);
            }),
        };
      },
    };
  },
});

function wholeKeyReader(names: readonly string[]): (row: Row, where?: string) => Key {
  const readers = names.map((name) => ({ name, read: fieldReader(name) }));
  const keyOf = keyReader(names);
  return (row, where = '') => {
    const absent = readers.find(({ read }) => (read(row) ?? null) === null);
    if (absent) throw invalid(`${where}${absent.name} is null or missing, but is part of the key`);
    return keyOf(row);
  };
}

type EarlierSet = ReturnType<ReturnType<typeof earlierSets>>;

function earlierSets(on: KeyPairs, fields: readonly string[]) {
  const names = on.map(([, theirs]) => theirs);
  const keyOf = wholeKeyReader(names);
  const makeIndex = joinIndexes(on, fields);
  return (source: string) => {
    const index = makeIndex(source);
    const byKey = new Map<Key, Row>();
    return {
      byKey,
      verify: index.verify,
      checkKeyTypes: index.matches,
      add(rows: readonly Row[]) {
        index.add(rows);
        for (const row of rows) {
          const where = `${source}, record ${byKey.size + 1}: `;
          const key = keyOf(row, where);
          if (byKey.has(key))
            throw new DataError('conflict', `${where}an earlier record has the same ${names.join(', ')}`);
          byKey.set(key, row);
        }
      },
    };
  };
}

type Changes = (before: Row, after: Row) => Row | undefined;

function namedChanges(names: readonly string[]): Changes {
  const fields = names.map((name) => ({ name, read: fieldReader(name) }));
  return (before, after) => {
    let changes: Row | undefined;
    for (const { name, read } of fields) changes = note(changes, name, read(before) ?? null, read(after) ?? null);
    return changes;
  };
}

function allChanges(skipped: ReadonlySet<string>): Changes {
  return (before, after) => {
    let changes: Row | undefined;
    for (const name in after)
      if (!skipped.has(name)) changes = note(changes, name, getField(before, name), getField(after, name));
    for (const name in before) {
      if (!skipped.has(name) && !Object.hasOwn(after, name))
        changes = note(changes, name, getField(before, name), null);
    }
    return changes;
  };
}

const spells = (text: Value, number: Value) =>
  typeof text === 'string' && isNumeric(number) && parseNumber(text) !== undefined;

function note(changes: Row | undefined, name: string, from: Value, to: Value): Row | undefined {
  if (isEqual(from, to)) return changes;
  // An untyped column would make every record look updated.
  if (spells(from, to) || spells(to, from))
    throw invalid(`${name} is ${describeType(to)}, but was ${describeType(from)}; type the column under "columns"`);
  const all = changes ?? {};
  setField(all, name, { from, to });
  return all;
}

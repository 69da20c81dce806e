import { nearest } from '../source/suggest.ts';
import { type DataError, invalid } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';
import type { Limits } from '../values/limits.ts';
import { describeType, isRow, setField, type Value } from '../values/value.ts';
import type { Format, ReadBatch } from './format.ts';
import { JsonCursor } from './json-cursor.ts';
import { type ReadOptions, typingOptions } from './options.ts';
import { toRecord, withColumns } from './records.ts';
import { readText } from './text.ts';
import { typeFields } from './typed-fields.ts';

export const json: Format = {
  name: 'json',
  summary: 'A list of records, or one record.',
  extensions: ['.json'],
  mediaTypes: ['application/json'],
  takes: { read: ['records', 'encoding', 'rowNumber', ...typingOptions], write: ['columns'] },

  read: (bytes, options, limits) => typeFields(readJson(bytes, options, limits), options),

  writer({ columns }) {
    let started = false;
    return {
      write(rows) {
        if (rows.length === 0) return '';
        // `toJson` does not change the list.
        const list = toJson(columns ? rows.map((row) => withColumns(row, columns)) : (rows as Value[]));
        if (started) return `,${list.slice(1, -1)}`;
        started = true;
        return list.slice(0, -1);
      },
      end: () => (started ? ']' : '[]'),
    };
  },
};

async function* readJson(
  bytes: AsyncIterable<Uint8Array>,
  { records, encoding, rowNumber }: ReadOptions,
  limits: Limits,
): AsyncGenerator<ReadBatch> {
  const pieces = readText(bytes, encoding);
  const cursor = new JsonCursor(pieces, limits);
  let count = 0;
  try {
    for await (const values of valuesAt(cursor, records?.split('.') ?? [], 0)) {
      const first = count + 1;
      const rows = values.map(toRecord);
      if (rowNumber) for (const [index, row] of rows.entries()) setField(row, rowNumber, first + index);
      count += rows.length;
      yield { rows, place: (index) => `record ${first + index}` };
    }
    if (await cursor.peek()) throw await cursor.unexpected('the end (for a record on each line, use `format: ndjson`)');
  } finally {
    await pieces.return();
  }
}

/** The most keys that an error lists. */
const LISTED = 30;

/** Reads past the value at the cursor, which is `level` keys down `path`, and yields what lies at the path's end. */
async function* valuesAt(cursor: JsonCursor, path: string[], level: number): AsyncGenerator<Value[]> {
  const wanted = path[level];
  if (wanted === undefined) return yield* valuesHere(cursor, path);

  const here = level === 0 ? 'the document' : `"${path.slice(0, level).join('.')}"`;
  if (!(await cursor.accept('{'))) {
    const type = describeType((await cursor.peek()) === '[' ? [] : await cursor.value());
    throw invalid(`\`records\`: ${here} is ${type}, so it has no key "${wanted}"`);
  }
  const others: string[] = [];
  let found = false;
  for await (const key of keys(cursor)) {
    if (key !== wanted) {
      if (others.length <= LISTED) others.push(key);
      for await (const _ of valuesHere(cursor, []));
    } else if (found) {
      throw invalid(`\`records\`: ${here} has the key "${wanted}" twice`);
    } else {
      found = true;
      yield* valuesAt(cursor, path, level + 1);
    }
  }
  if (!found) throw missingKey(here, wanted, others);
}

export async function* valuesHere(cursor: JsonCursor, path: string[]): AsyncGenerator<Value[]> {
  if (await cursor.accept('[')) {
    if (await cursor.accept(']')) return;
    do yield await cursor.elements();
    while (await cursor.accept(','));
    if (!(await cursor.accept(']'))) throw await cursor.unexpected('"," or "]"');
    return;
  }
  const value = await cursor.value();
  if (path.length === 0 || isRow(value)) yield [value];
  // Many services write null for a list with nothing in it.
  else if (value !== null) throw invalid(`\`records\`: "${path.join('.')}" is ${describeType(value)}, not a list`);
}

/** The keys of the object that the cursor has entered. The caller reads past each one's value. */
export async function* keys(cursor: JsonCursor): AsyncGenerator<string> {
  if (await cursor.accept('}')) return;
  do {
    if ((await cursor.peek()) !== '"') throw await cursor.unexpected('a key in double quotes');
    const key = String(await cursor.value());
    if (!(await cursor.accept(':'))) throw await cursor.unexpected('":"');
    yield key;
  } while (await cursor.accept(','));
  if (!(await cursor.accept('}'))) throw await cursor.unexpected('"," or "}"');
}

function missingKey(here: string, wanted: string, found: string[]): DataError {
  const listed = found.slice(0, LISTED).join(', ') + (found.length > LISTED ? ', …' : '');
  const meant = nearest(wanted, found);
  const hint = meant === undefined ? '' : `; did you mean "${meant}"?`;
  return invalid(
    `\`records\`: ${here} has no key "${wanted}" (${listed ? `it has: ${listed}` : 'it is empty'})${hint}`,
  );
}

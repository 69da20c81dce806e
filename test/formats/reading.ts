import { formatNamed, formatOfPath } from '../../src/formats/formats.ts';
import { defaultLimits } from '../../src/values/limits.ts';

const formatOf = (nameOrPath) => formatOfPath(nameOrPath) ?? formatNamed(nameOrPath);

/** Cuts bytes into chunks of these sizes, over and over. */
export async function* chunks(input, sizes = [Number.POSITIVE_INFINITY]) {
  const bytes = Buffer.from(input);
  for (let at = 0, i = 0; at < bytes.length; at += sizes[i++ % sizes.length]) {
    yield bytes.subarray(at, at + sizes[i % sizes.length]);
  }
}

export async function read(format, input, options = {}, { sizes, limits, siblings = {} } = {}) {
  const result = { rows: [], places: [], rejected: [], batches: [] };
  const sibling = (extension) => siblings[extension] && chunks(siblings[extension], sizes);
  for await (const batch of formatOf(format).read(
    chunks(input, sizes),
    options,
    { ...defaultLimits, ...limits },
    sibling,
  )) {
    result.rows.push(...batch.rows);
    result.places.push(...batch.rows.map((_, index) => batch.place(index)));
    result.rejected.push(...(batch.rejected ?? []).map(({ row, error }) => ({ row, message: error.message })));
    result.batches.push(batch.rows.length);
  }
  return result;
}

/** The records of a file that must have no bad rows. */
export async function records(format, input, options, how) {
  const { rows, rejected } = await read(format, input, options, how);
  if (rejected.length > 0) throw new Error(`rejected: ${rejected[0].message}`);
  return rows;
}

export function write(format, batches, options = {}) {
  const writer = formatNamed(format).writer(options);
  return batches.map((rows) => writer.write(rows)).join('') + writer.end();
}

export function writeBytes(format, batches, options = {}) {
  const writer = formatOf(format).writer(options);
  return Buffer.concat([...batches.map((rows) => writer.write(rows)), writer.end()].map((piece) => Buffer.from(piece)));
}

/** A source that never ends, and knows how much was taken from it. */
export function endless(start, repeated) {
  const source = {
    taken: 0,
    closed: false,
    async *[Symbol.asyncIterator]() {
      try {
        yield Buffer.from(start);
        for (;;) {
          source.taken++;
          yield Buffer.from(repeated.repeat(2000));
        }
      } finally {
        source.closed = true;
      }
    },
  };
  return source;
}

import { ByteReader } from '../formats/bytes.ts';
import type { Format, ReadBatch, Sibling } from '../formats/format.ts';
import { formatOfPath, formats } from '../formats/formats.ts';
import type { ReadOptions } from '../formats/options.ts';
import { DataError, invalid } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';
import type { Files, Stop } from './files.ts';
import type { Services } from './services.ts';

export const unknownFormat = `the file's extension names no format; set "format" to one of ${formats.map(({ name }) => name).join(', ')}`;

export function formatOfFile(path: string, name: string | undefined): Format {
  const format = formatOfPath(path, name);
  if (!format) throw invalid(unknownFormat);
  return format;
}

/** A file's records. Every error and place names the file. */
export async function* readRecords(
  { files, limits }: Services,
  path: string,
  options: ReadOptions & { format?: string | undefined },
  stop?: Stop,
): AsyncGenerator<ReadBatch> {
  const inFile = (error: DataError) =>
    error.disclosure ? error : new DataError(error.code, `${path}: ${error.message}`);
  const sibling: Sibling = async (extension) => {
    const stem = path.replace(/\.[^./]*$/, '');
    return (await ifPresent(files, stem + extension, stop)) ?? ifPresent(files, stem + extension.toUpperCase(), stop);
  };
  try {
    const format = formatOfFile(path, options.format);
    for await (const { rows, place, rejected = [] } of format.read(files.read(path, stop), options, limits, sibling)) {
      yield {
        rows,
        place: (index) => `${path}, ${place(index)}`,
        rejected: rejected.map(({ row, error }) => ({ row, error: inFile(error) })),
      };
    }
  } catch (error) {
    throw error instanceof DataError ? inFile(error) : error;
  }
}

/** A bucket tells whether it has an object only when it is read. */
async function ifPresent(files: Files, path: string, stop: Stop | undefined) {
  if (!mayExist(files, path)) return undefined;
  const source = new ByteReader(files.read(path, stop));
  try {
    await source.peek(1);
  } catch (error) {
    if (error instanceof DataError && error.code === 'notFound') return undefined;
    throw error;
  }
  return source.rest();
}

function mayExist(files: Files, path: string): boolean {
  try {
    return Boolean(files.version(path));
  } catch {
    return false;
  }
}

/** For readers with no `rejected` port: the first bad row is an error. */
export async function* wholeRecords(batches: AsyncIterable<ReadBatch>): AsyncGenerator<Row[]> {
  for await (const { rows, rejected } of batches) {
    if (rejected?.[0]) throw rejected[0].error;
    yield rows;
  }
}

import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { invalid } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import { checkDecompressed, damaged } from './bytes.ts';
import { SpooledFile } from './spooled-file.ts';

/** The list of entries is held in memory. */
const MOST_ENTRIES = 65_535;

export interface Archive {
  names: string[];
  /** The entry of this name, in any letter case. Nothing is opened until it is read. */
  read(name: string): AsyncIterable<Uint8Array> | undefined;
}

class SpoolReader extends yauzl.RandomAccessReader {
  readonly #file: SpooledFile;

  constructor(file: SpooledFile) {
    super();
    this.#file = file;
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.#file.range(start, end), { objectMode: false });
  }
}

/** Yields what `use` makes of a zip archive. `kind` is what the file is to its user. */
export async function* inArchive<T>(
  bytes: AsyncIterable<Uint8Array>,
  kind: string,
  limits: Limits,
  use: (archive: Archive) => AsyncIterable<T>,
): AsyncGenerator<T> {
  const file = await SpooledFile.of(bytes);
  try {
    yield* use(await openArchive(file, kind, limits).catch((error) => Promise.reject(damaged(kind, error))));
  } finally {
    await file.close();
  }
}

async function openArchive(file: SpooledFile, kind: string, limits: Limits): Promise<Archive> {
  const zip = await yauzl.fromRandomAccessReaderPromise(new SpoolReader(file), file.size, { autoClose: false });
  if (zip.entryCount > MOST_ENTRIES) throw invalid(`it holds more than ${MOST_ENTRIES} files`);
  const entries = new Map<string, Entry>();
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    entries.set(entry.fileName.toLowerCase(), entry);
    // yauzl stops an entry that outgrows the size that it declares.
    size += entry.uncompressedSize;
    checkDecompressed(size, limits);
  }
  return {
    names: [...entries.values()].map(({ fileName }) => fileName),
    read(name) {
      const entry = entries.get(name.toLowerCase());
      return entry && contentOf(zip, entry, kind);
    },
  };
}

async function* contentOf(zip: ZipFile, entry: Entry, kind: string): AsyncGenerator<Uint8Array> {
  if (entry.isEncrypted()) throw invalid('it has a password; save it without one');
  try {
    let sum = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      sum = crc32(chunk, sum);
      yield chunk;
    }
    if (sum !== entry.crc32) throw new Error(`${entry.fileName} does not match its checksum`);
  } catch (error) {
    throw damaged(kind, error);
  }
}

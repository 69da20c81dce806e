import { type DataError, invalid } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import type { Row } from '../values/value.ts';
import type { ReadOptions, WriteOptions } from './options.ts';

/** The most records in one batch. */
export const BATCH = 1000;

/** Records as they come off a file. Each is newly made, and shares nothing with another. */
export interface ReadBatch {
  rows: Row[];
  /** Where `rows[index]` stands in the file: "line 17", or "record 4" if the format has no lines. */
  place(index: number): string;
  /** Bad rows, with what could be read of each. The error names the row's place. */
  rejected?: { row: Row; error: DataError }[];
}

export type Piece = string | Uint8Array;

/** Turns batches into text or bytes. The pieces, in order, are the whole file. */
export interface Writer {
  write(rows: readonly Row[]): Piece;
  end(): Piece;
}

/** The bytes of the file beside this one that has another extension, such as `.dbf`, if there is one. */
export type Sibling = (extension: string) => Found | Promise<Found>;
type Found = AsyncIterable<Uint8Array> | undefined;

export interface Format {
  name: string;
  summary: string;
  /** In lower case, with the dot. */
  extensions: readonly string[];
  /** The media types that mean this format; answers carry the first. */
  mediaTypes: readonly [string, ...string[]];
  /** The options that mean something to this format. It ignores the others. */
  takes?: { read: readonly (keyof ReadOptions)[]; write: readonly (keyof WriteOptions)[] };
  /** Its `writer` only throws. */
  readOnly?: true;
  /** Reads no further than its consumer asks. A fault of the whole file is thrown as a `DataError`. */
  read(
    bytes: AsyncIterable<Uint8Array>,
    options: ReadOptions,
    limits: Limits,
    sibling?: Sibling,
  ): AsyncIterable<ReadBatch>;
  writer(options: WriteOptions): Writer;
}

/** The rest of a format that cannot be written. */
export function readOnly(name: string): Pick<Format, 'readOnly' | 'writer'> {
  return {
    readOnly: true,
    writer() {
      throw invalid(cannotWrite(name));
    },
  };
}

export function cannotWrite(name: string): string {
  return `${name} can be read but not written; write another format, such as geojson or csv`;
}

/** A reader whose code, and with it its libraries, loads on first use. */
export function loadedOnUse(load: () => Promise<Format['read']>): Format['read'] {
  return async function* (...given) {
    yield* (await load())(...given);
  };
}

import { ndjson } from '../formats/ndjson.ts';
import type { Files } from '../pipeline/files.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { wholeRecords } from '../pipeline/records.ts';
import type { Input } from '../pipeline/run.ts';
import { type Uploads, uploadFolder } from '../pipeline/uploads.ts';
import type { Blobs } from '../store/blobs.ts';
import { parseJson, STORED_DEPTH, toJson } from '../values/json.ts';
import type { Limits } from '../values/limits.ts';
import type { Row } from '../values/value.ts';
import type { Submission } from '../workspaces/submission.ts';

/** What a job's run needs besides its parameters. It is stored as JSON, so a change here needs a store migration. */
export type Payload = {
  input?: Row[];
  /** In place of `input`: a blob of NDJSON. */
  inputBlob?: string;
  /** The blob behind each path that a `file` parameter holds. */
  uploads?: Record<string, string>;
  /** The format that an endpoint's caller asked for. */
  format?: string;
};

export interface Packed {
  payload: string | null;
  blobs: string[];
}

/** A larger input would weigh on the queue, and on every message between processes. */
const INLINE_INPUT = 256 * 1024;
const NOTHING: Packed = { payload: null, blobs: [] };

/** Rejects, and keeps nothing, if the input turns out to be bad or the store is away. */
export function pack({ input, uploads, params, source }: Submission, files: Files, store: Blobs): Maybe<Packed> {
  const format = source.type === 'dataVirtualization' && source.format ? { format: source.format } : undefined;
  const paths = uploads ? uploadsIn(params, uploads) : [];
  if (!input && !format && paths.length === 0) return NOTHING;
  const inline = !input || Array.isArray(input) ? toJson({ ...format, ...(input && { input }) }) : undefined;
  const isSmall = inline !== undefined && inline.length <= INLINE_INPUT;
  if (isSmall && paths.length === 0) return { payload: inline, blobs: [] };

  const blobs: string[] = [];
  async function keep(bytes: AsyncIterable<string | Uint8Array>): Promise<string> {
    const name = await store.write(bytes);
    blobs.push(name);
    return name;
  }
  return (async () => {
    const payload: Payload & { uploads: object } = { ...format, uploads: {} };
    for (const path of paths) payload.uploads[path] = await keep((uploads?.over(files) ?? files).read(path));
    if (isSmall && Array.isArray(input)) payload.input = input;
    else if (input) payload.inputBlob = await keep(lines(input));
    return { payload: toJson(payload), blobs };
  })().catch(async (error) => {
    await Promise.allSettled(blobs.map((name) => store.remove(name)));
    throw error;
  });
}

function uploadsIn(params: Row, uploads: Uploads): string[] {
  const paths = Object.values(params).filter((value) => typeof value === 'string');
  return paths.filter((path) => path.startsWith(`${uploadFolder}/`) && uploads.plain(path) !== path);
}

async function* lines(input: Input): AsyncGenerator<string | Uint8Array> {
  const writer = ndjson.writer({});
  for await (const rows of Array.isArray(input) ? [input] : input) yield writer.write(rows);
}

export function unpack(text: string | null, files: Files, store: Blobs, limits: Limits) {
  if (text === null) return { input: undefined, files, format: undefined };
  // Only `pack` writes it.
  const { input, inputBlob, uploads, format } = parseJson(text, STORED_DEPTH) as Payload;
  const blobOf = (path: string) => (uploads && Object.hasOwn(uploads, path) ? uploads[path] : undefined);
  const overlay: Files = {
    ...files,
    read(path, stop) {
      const blob = blobOf(path);
      return blob === undefined ? files.read(path, stop) : store.read(blob);
    },
    version: (path) => blobOf(path) ?? files.version(path),
  };
  const stored =
    inputBlob && wholeRecords(ndjson.read(store.read(inputBlob), {}, { ...limits, nesting: STORED_DEPTH }));
  return { input: stored || input, files: uploads ? overlay : files, format };
}

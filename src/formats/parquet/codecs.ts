import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { Compressors } from 'hyparquet';
import { compressors, decompressZstd } from 'hyparquet-compressors';
import type { Limits } from '../../values/limits.ts';
import { checkDecompressed } from '../bytes.ts';

/** None of these makes more than the length that its page declares. */
const bounded: Compressors = {
  ...compressors,
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length || 1 }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length || 1 }),
  ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)),
};

/** Counts each page against the limit before unpacking it, since the sizes in a file's footer may be false. */
export function countingCodecs(limits: Limits): Compressors {
  let size = 0;
  return Object.fromEntries(
    Object.entries(bounded).map(([codec, unpack]) => [
      codec,
      (input: Uint8Array, length: number) => {
        size += Math.max(length, 0);
        checkDecompressed(size, limits);
        return unpack(input, length);
      },
    ]),
  );
}

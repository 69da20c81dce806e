import { createRequire } from 'node:module';

/** Writers are synchronous, and Node's zlib has no synchronous streams. */
export function loadCompressor(): typeof import('fflate') {
  return createRequire(import.meta.url)('fflate');
}

/** A quick level: higher ones take several times as long to save a few bytes in a hundred. */
export const quickly = { level: 2 } as const;

/** Joins the chunks that a compressor has put out so far, and empties the list. */
export function drain(chunks: Uint8Array[]): Uint8Array {
  return Buffer.concat(chunks.splice(0));
}

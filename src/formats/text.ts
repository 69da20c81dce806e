import { TextDecoder } from 'node:util';
import { type DataError, invalid } from '../values/data-error.ts';
import { formatSize } from '../values/units.ts';

/** V8 makes short strings in its young generation, where they are cheapest to free. */
const PIECE = 65_536;

/** The text of a file, in pieces that are never empty, and without its byte order mark. */
export async function* readText(bytes: AsyncIterable<Uint8Array>, encoding = 'utf-8'): AsyncGenerator<string, void> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (piece?: Uint8Array) => {
    try {
      return decoder.decode(piece, { stream: piece !== undefined });
    } catch {
      throw invalid(`not valid ${encoding} text; set \`encoding\` to that of the file, such as windows-1252 or utf-16`);
    }
  };
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; at += PIECE) {
      const text = decode(chunk.subarray(at, at + PIECE));
      if (text) yield text;
    }
  }
  const rest = decode();
  if (rest) yield rest;
}

export function recordTooLong(line: number, limit: number, hint = ''): DataError {
  return invalid(`line ${line}: a record is longer than ${formatSize(limit)} (limits.record)${hint}`);
}

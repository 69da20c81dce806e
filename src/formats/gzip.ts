import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { systemCode } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import { checkDecompressed, damaged } from './bytes.ts';
import { drain, loadCompressor, quickly } from './compressor.ts';
import type { Format, Piece, Writer } from './format.ts';

/** The same format, inside gzip. */
export function gzipped(format: Format): Format {
  return {
    ...format,
    mediaTypes: ['application/gzip'],
    read: (bytes, options, limits, sibling) => format.read(unpack(bytes, limits), options, limits, sibling),
    writer: (options) => pack(format.writer(options)),
  };
}

async function* unpack(bytes: AsyncIterable<Uint8Array>, limits: Limits): AsyncGenerator<Uint8Array> {
  let size = 0;
  try {
    // An error arrives through the stream that `pipeline` destroys.
    for await (const chunk of pipeline(bytes, createGunzip({ chunkSize: 65_536 }), () => {})) {
      size += chunk.length;
      checkDecompressed(size, limits);
      yield chunk;
    }
  } catch (error) {
    throw String(systemCode(error)).startsWith('Z_') ? damaged('gzip', error) : error;
  }
}

function pack(writer: Writer): Writer {
  const chunks: Uint8Array[] = [];
  // Without a time in the header, the same records give the same file.
  const gzip = new (loadCompressor().Gzip)({ ...quickly, mtime: 0 }, (chunk) => chunks.push(chunk));
  const push = (piece: Piece, isLast: boolean) => {
    gzip.push(typeof piece === 'string' ? Buffer.from(piece) : piece, isLast);
    return drain(chunks);
  };
  return { write: (rows) => push(writer.write(rows), false), end: () => push(writer.end(), true) };
}

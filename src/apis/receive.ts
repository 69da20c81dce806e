import type { Readable } from 'node:stream';
import { abandoned } from '../pipeline/deadline.ts';
import type { DataError } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import { formatSize } from '../values/units.ts';
import type { Call } from './call.ts';
import { refusal } from './problem-document.ts';

export type BodyLimit = 'body' | 'upload';

export function tooLarge(limits: Limits, limit: BodyLimit): DataError {
  return refusal(413, `the body is larger than ${formatSize(limits[limit])} (limits.${limit})`);
}

/** `undefined` if the body is sent in chunks. */
export function declaredLength(call: Call): number | undefined {
  return call.header('transfer-encoding') === undefined ? Number(call.header('content-length') ?? 0) : undefined;
}

/** The whole body in memory. A refusal leaves the connection open, so that it can be sent. */
export function receive<T>(body: Readable, limits: Limits, parse: (bytes: Buffer) => T): Promise<T> {
  return new Promise((resolve, reject) => {
    if (body.destroyed) return reject(abandoned());
    let chunks: Buffer[] | undefined = [];
    let length = 0;
    body.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length <= limits.body) chunks?.push(chunk);
      else if (chunks) {
        chunks = undefined;
        reject(tooLarge(limits, 'body'));
      }
    });
    body.on('error', () => reject(abandoned()));
    body.on('end', () => {
      try {
        if (chunks) resolve(parse(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** The body in pieces, up to `limits.upload`. */
export async function* receiveChunks(body: Readable, limits: Limits): AsyncGenerator<Buffer> {
  let length = 0;
  try {
    for await (const chunk of body.iterator({ destroyOnReturn: false })) {
      length += chunk.length;
      if (length > limits.upload) break;
      yield chunk;
    }
  } catch {
    throw abandoned();
  }
  if (length > limits.upload) throw tooLarge(limits, 'upload');
}

import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { constants, createGzip, gzip, gzipSync } from 'node:zlib';
import { parseAccept } from 'hono/utils/accept';
import type { Format } from '../formats/format.ts';
import { formats } from '../formats/formats.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import type { Call, Reply } from './call.ts';

/** The format that the caller likes best. `undefined` if any will do, or if it names none that exists. */
export function acceptedFormat(call: Call): Format | undefined {
  const header = call.header('accept');
  if (header === undefined || header === '*/*') return undefined;
  for (const { type, q } of parseAccept(header.toLowerCase())) {
    const format = formats.find(({ mediaTypes }) => mediaTypes.includes(type));
    // After HTML a browser lists XML, which is not what the person at it wants.
    if (q > 0 && (format || type === '*/*' || type === 'text/html')) return format;
  }
  return undefined;
}

/** Below this, compressing saves no packet. Below the next, it is quicker than a trip to the thread pool. */
const WORTHWHILE = 1024;
const AT_ONCE = 32_768;
const fast = { level: constants.Z_BEST_SPEED };
const gzipLater = promisify(gzip);

/** Held bytes belong to cached answers, so they are compressed once. */
const compressed = new WeakMap<Uint8Array, Maybe<Uint8Array>>();

/** `pipeline` would turn a reader's leaving into an error of the source, which would be logged as the run's. */
function gzipStream(source: Readable): Readable {
  const packed = createGzip(fast);
  // Its reader may start after the error, and then finds the stream destroyed.
  packed.on('error', () => {}).once('close', () => source.destroy());
  return source.once('error', (error) => packed.destroy(error)).pipe(packed);
}

/** The reply in gzip, if it is large and the caller takes that. */
export function compress(reply: Reply, call: Call): Maybe<Reply> {
  const { status, headers, body } = reply;
  if (body === null || (!(body instanceof Readable) && body.length < WORTHWHILE)) return reply;
  const header = call.header('accept-encoding');
  if (!header || headers['content-encoding'] || call.method === 'HEAD') return reply;
  if (!parseAccept(header.toLowerCase()).some(({ type, q }) => type === 'gzip' && q > 0)) return reply;
  const vary = headers.vary ? `${headers.vary}, accept-encoding` : 'accept-encoding';
  const encoded = (bytes: Reply['body']) => ({
    status,
    headers: { ...headers, vary, 'content-encoding': 'gzip' },
    body: bytes,
  });
  if (body instanceof Readable) return encoded(gzipStream(body));
  const bytes =
    (typeof body !== 'string' && compressed.get(body)) || (body.length < AT_ONCE ? gzipSync : gzipLater)(body, fast);
  if (typeof body !== 'string') compressed.set(body, bytes);
  return andThen(bytes, encoded);
}

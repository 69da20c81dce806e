import { Socket } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Agent, Dispatcher } from 'undici';
import { DataError, invalid, systemCode } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import { formatSize } from '../../values/units.ts';
import { silence, unreachable } from '../waiting.ts';

/** Names are in lower case. */
export type Headers = Record<string, string>;

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: string | Uint8Array | undefined;
}

export interface HttpReply {
  /** Where it came from, after any redirects. */
  url: URL;
  status: number;
  header(name: string): string | undefined;
  /** Unpacked. Read it or `discard` it. Its faults are `DataError`s, or the signal's reason. */
  body: AsyncGenerator<Uint8Array, void>;
  discard(): void;
}

export interface Terms {
  /** Names the other side in messages. A URL may hold data, and so never does. */
  who: string;
  limits: Limits;
  signal: AbortSignal | undefined;
  /** How long the reply may take to begin, if not `limits.idleUpstream`. */
  timeout?: number | undefined;
}

const CONNECT_WAIT = 10_000;

const decoders: Readonly<Record<string, () => Transform>> = {
  gzip: createUnzip,
  'x-gzip': createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
};

/** Single requests over sockets that are kept alive. It follows no redirect, and repeats nothing. */
export class Sockets {
  readonly #connecting = new Set<Socket>();
  #agent: Promise<Agent> | undefined;

  async exchange({ method, url, headers, body }: HttpRequest, terms: Terms): Promise<HttpReply> {
    const { signal, limits, timeout = limits.idleUpstream } = terms;
    this.#agent ??= this.#open(limits);
    const sent = { 'user-agent': 'millrace', 'accept-encoding': 'gzip, br', ...headers };
    const options = { origin: url.origin, path: url.pathname + url.search, method, headers: sent, body, signal };
    const reply = await (await this.#agent)
      .request({ ...options, headersTimeout: timeout, bodyTimeout: limits.idleUpstream })
      .catch((error) => Promise.reject(faultOf(error, terms)));
    // An abort may come before anyone reads, and is met again by whoever does.
    reply.body.on('error', () => {});
    const header = (name: string) => {
      const value = reply.headers[name];
      return Array.isArray(value) ? value.join(', ') : value;
    };
    return {
      url,
      status: reply.statusCode,
      header,
      body: unpack(reply, header('content-encoding')?.toLowerCase() ?? '', terms),
      discard: () => void reply.body.dump().catch(() => {}),
    };
  }

  async close(): Promise<void> {
    await (await this.#agent)?.destroy();
    for (const socket of this.#connecting) socket.destroy(new Error('closed'));
  }

  /** The agent does not end a socket that is still connecting, which would keep the process alive. */
  async #open({ idleUpstream }: Limits): Promise<Agent> {
    const { Agent, buildConnector } = await import('undici');
    const connector = buildConnector({ timeout: Math.min(idleUpstream, CONNECT_WAIT) });
    return new Agent({
      connect: (options, done) => {
        const socket: unknown = connector(options, (...outcome) => {
          if (socket instanceof Socket) this.#connecting.delete(socket);
          done(...outcome);
        });
        if (socket instanceof Socket) this.#connecting.add(socket);
      },
    });
  }
}

async function* unpack({ body }: Dispatcher.ResponseData, encoding: string, terms: Terms): HttpReply['body'] {
  const decoder = Object.hasOwn(decoders, encoding) ? decoders[encoding]?.() : undefined;
  const source: Readable = decoder ? pipeline(body, decoder, () => {}) : body;
  const limit = terms.limits.decompressed;
  let size = 0;
  try {
    for await (const chunk of source) {
      size += chunk.length;
      if (decoder && size > limit) {
        throw invalid(`the reply of ${terms.who} unpacks to more than ${formatSize(limit)} (limits.decompressed)`);
      }
      yield chunk;
    }
  } catch (error) {
    throw faultOf(error, terms);
  }
}

function faultOf(error: unknown, { who, signal, limits }: Terms): unknown {
  if (signal?.aborted) return signal.reason;
  if (error instanceof DataError) return error;
  const code = String(systemCode(error));
  if (/^UND_ERR_(?:HEADERS|BODY)_TIMEOUT/.test(code)) return silence(who, limits.idleUpstream);
  if (/^(?:Z_|ERR__ERROR)/.test(code)) return invalid(`the reply of ${who} cannot be unpacked`);
  return code === 'UND_ERR_INVALID_ARG'
    ? invalid('a header holds a character that is not allowed')
    : unreachable(who, error);
}

/** Reads until the body ends or has passed `most` bytes. In the second case, more can be read from it. */
export async function readAhead({ body }: HttpReply, most: number): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  for (let size = 0; size <= most; ) {
    const { done, value } = await body.next();
    if (done) return { bytes: Buffer.concat(chunks), isWhole: true };
    chunks.push(value);
    size += value.length;
  }
  return { bytes: Buffer.concat(chunks), isWhole: false };
}

const SHORT = 2 ** 20;

/** The text of a reply that is expected to be short. The rest of a long one is dropped. */
export async function shortText(reply: HttpReply): Promise<string> {
  const { bytes } = await readAhead(reply, SHORT);
  await reply.body.return();
  return bytes.toString();
}

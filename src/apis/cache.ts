import { hash } from 'node:crypto';
import { Readable } from 'node:stream';
import { Keyv } from 'keyv';
import { LRUCache } from 'lru-cache';
import type { Maybe } from '../pipeline/flow.ts';
import { type Call, type Reply, withHeaders } from './call.ts';
import type { Endpoint } from './endpoint.ts';

/** A whole 2xx answer, with the headers of a hit. */
interface Entry extends Reply {
  body: string | Uint8Array | null;
}

/** An entry as Keyv stores it. */
interface Kept {
  value: Entry;
  expires: number;
}

/** One run, and the callers who wait for it. */
interface Flight {
  reply: Promise<Reply>;
  waiting: number;
  stop?: () => void;
}

/** Makes the answer. It is told when every caller who wanted it has left. */
export type Produce = (onGone: Call['onGone']) => Maybe<Reply>;

const ENTRY_OVERHEAD = 600;
const SHORT_TEXT = 1024;
const MISS = { 'x-cache': 'MISS' };

/** The answers of GET endpoints. It outlives revisions: an endpoint that changes gets new keys, and the old ones age out. */
export class ResponseCache {
  readonly maxBytes: number;
  readonly #entries: LRUCache<string, Kept>;
  readonly #store: Keyv<Entry>;
  readonly #generations = new Map<string, { api: number; endpoints: Map<string, number> }>();
  readonly #flights = new Map<string, Flight>();

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
    // Keyv's own store never evicts, and its serializer would copy every hit.
    const entries = new LRUCache<string, Kept>({
      maxSize: maxBytes,
      sizeCalculation: ({ value }, key) => (value.body?.length ?? 0) + key.length + ENTRY_OVERHEAD,
    });
    this.#entries = entries;
    const store = {
      get: (key: string) => entries.get(key),
      set: (key: string, entry: Kept) => void entries.set(key, entry),
      delete: (key: string) => entries.delete(key),
      clear: () => entries.clear(),
    };
    this.#store = new Keyv({ store, serialize: undefined, deserialize: undefined, useKeyPrefix: false });
  }

  get maxEntryBytes(): number {
    return this.maxBytes / 8;
  }

  /** Forgets an API's answers, or those of one endpoint. A run under way stores its answer where nobody looks. */
  purge(namespace: string, key?: string): void {
    const generation = this.#generations.get(namespace) ?? { api: 0, endpoints: new Map() };
    this.#generations.set(namespace, generation);
    if (key === undefined) generation.api++;
    else generation.endpoints.set(key, (generation.endpoints.get(key) ?? 0) + 1);
  }

  /** `variant` covers all that the answer depends on. */
  answer(endpoint: Endpoint, variant: string, call: Call, produce: Produce): Maybe<Reply> {
    const generation = this.#generations.get(endpoint.namespace);
    const purges = generation ? generation.api + (generation.endpoints.get(endpoint.key) ?? 0) : 0;
    const key = purges > 0 ? `${purges} ${variant}` : variant;
    // Keyv answers only by promise, which costs a hit a fifth of its time, so what is fresh in memory is taken at once.
    const near = this.#entries.get(key);
    if (near && near.expires > Date.now()) return unlessKnown(near.value, call);
    return this.#store
      .get(key)
      .then((kept) => kept ?? this.#miss(endpoint, key, call, produce))
      .then((reply) => unlessKnown(reply, call));
  }

  async #miss(endpoint: Endpoint, key: string, call: Call, produce: Produce): Promise<Reply> {
    const joined = this.#flights.get(key);
    const flight = joined ?? this.#start(endpoint, key, produce);
    flight.waiting++;
    call.onGone(() => {
      if (--flight.waiting > 0) return;
      if (this.#flights.get(key) === flight) this.#flights.delete(key);
      flight.stop?.();
    });
    const reply = await flight.reply;
    // A stream has one reader, and a cookie one owner.
    const isShared = !(reply.body instanceof Readable) && !reply.headers['set-cookie'];
    if (joined && !isShared) return withHeaders(await produce((stop) => call.onGone(stop)), MISS);
    return joined && reply.headers['x-cache'] ? reply : withHeaders(reply, MISS);
  }

  #start(endpoint: Endpoint, key: string, produce: Produce): Flight {
    const onGone = (stop: () => void) => Object.assign(flight, { stop });
    const flight: Flight = {
      waiting: 0,
      reply: Promise.resolve(onGone)
        .then(produce)
        .then((reply) => this.#keep(endpoint, key, reply))
        .finally(() => this.#flights.get(key) === flight && this.#flights.delete(key)),
    };
    this.#flights.set(key, flight);
    return flight;
  }

  async #keep({ settings }: Endpoint, key: string, reply: Reply): Promise<Reply> {
    const { status, headers, body } = reply;
    const isWhole = status >= 200 && status < 300 && status !== 206 && !(body instanceof Readable);
    if (!isWhole || !settings.cache || headers['set-cookie'] || headers['cache-control']?.includes('no-store'))
      return reply;
    // A short text is sent in one piece with its headers. `Buffer.from` would keep a whole pool alive for each entry.
    const bytes = typeof body === 'string' && body.length >= SHORT_TEXT ? new TextEncoder().encode(body) : body;
    if ((bytes?.length ?? 0) > this.maxEntryBytes) return reply;
    // The tag is weak, since it stands for the compressed form too.
    const etag = headers.etag ?? `W/"${hash('sha256', bytes ?? '', 'base64url').slice(0, 27)}"`;
    const entry = { status, headers: { ...headers, etag, 'x-cache': 'HIT' }, body: bytes };
    await this.#store.set(key, entry, settings.cache);
    return entry;
  }
}

/** 304, if the caller has this answer already. */
function unlessKnown(reply: Reply, call: Call): Reply {
  const { etag } = reply.headers;
  const known = call.header('if-none-match')?.split(',').map(opaque);
  if (!known || !etag || reply.status !== 200 || !(known.includes('*') || known.includes(opaque(etag)))) return reply;
  const { 'content-type': _, ...headers } = reply.headers;
  return { status: 304, headers, body: null };
}

const opaque = (tag: string) => tag.trim().replace(/^W\//, '');

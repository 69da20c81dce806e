import type { Readable } from 'node:stream';
import type { Gate } from '../access/gate.ts';
import type { RateLimits } from '../access/rate-limits.ts';
import type { User } from '../access/rule.ts';
import type { Services } from '../pipeline/services.ts';
import type { ResponseCache } from './cache.ts';
import type { Endpoint } from './endpoint.ts';

/** A request to an API, whether it came over a socket or from inside the server. */
export interface Call {
  method: string;
  /** The whole path, from `/api/`. */
  path: string;
  /** The query, without its "?". */
  search: string;
  /** `name` is in lower case. */
  header(name: string): string | undefined;
  /** Its length is in `content-length`, or unknown if there is a `transfer-encoding`. With neither, there is none. */
  body: Readable;
  address(): string;
  /** Calls back if the caller leaves before its answer is sent. */
  onGone(listener: () => void): void;
  /** Filled in as they become known, for the request log. */
  endpoint: Endpoint | undefined;
  user: User | null;
}

export interface Reply {
  status: number;
  /** Names are in lower case. Replies may share this object, so it is never changed. */
  headers: Readonly<Record<string, string>>;
  /** A stream must be read to its end or destroyed. If it errors, the response must be cut off. */
  body: string | Uint8Array | Readable | null;
}

export function withHeaders({ status, headers, body }: Reply, more: Readonly<Record<string, string>>): Reply {
  return { status, headers: Object.assign({}, headers, more), body };
}

/** The live things that endpoints work with. An API is compiled without them, and outlives many hosts. */
export interface Host {
  services: Services;
  gate: Gate;
  rateLimits: RateLimits;
  cache: ResponseCache;
  /** How many runs are answering requests, over all revisions. */
  runs: { active: number };
  checkResponses: boolean;
  /** Changes whenever anything that the endpoint's answers depend on does, other than the request. */
  fingerprint(endpoint: Endpoint): string;
}

import type { Readable } from 'node:stream';
import type { Gate } from '../access/gate.ts';
import type { RateLimits } from '../access/rate-limits.ts';
import type { User } from '../access/rule.ts';
import type { Jobs } from '../jobs/job.ts';
import type { RunFailure } from '../pipeline/failure.ts';
import type { Services } from '../pipeline/services.ts';
import type { Store } from '../store/store.ts';
import type { Submission } from '../workspaces/submission.ts';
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

/** The durable side of a server. While the store is away, each call rejects with a 503. */
export interface Work {
  store: Store;
  jobs: Jobs;
  /** Queues a workspace of this revision, and resolves with the job's id once it is on disk. */
  submit(submission: Submission): Promise<number>;
  /** Whether the workspace, or one that it calls, cannot run in the serving process. */
  needsEngine(workspace: string): boolean;
  /** Puts a run that failed in the serving process into the history. Never throws. */
  recordFailure(submission: Submission, failure: RunFailure, timeStarted: number): void;
}

/** The live things that endpoints work with. An API is compiled without them, and outlives many hosts. */
export interface Host {
  services: Services;
  gate: Gate;
  rateLimits: RateLimits;
  cache: ResponseCache;
  /** How many runs are answering requests, over all revisions. */
  runs: { active: number };
  work: Work;
  checkResponses: boolean;
  /** `server.url`, if it is set. */
  publicUrl: string | undefined;
  /** Changes whenever anything that the endpoint's answers depend on does, other than the request. */
  fingerprint(endpoint: Endpoint): string;
}

import type { Api } from '../apis/api.ts';
import type { Call } from '../apis/call.ts';
import type { Endpoint } from '../apis/endpoint.ts';

/** The upper bounds of the duration buckets, in milliseconds. */
export const durationBounds: readonly number[] = [1, 2.5, 5, 10, 25, 100, 250, 1000, 5000, 30_000, Infinity];

/** The requests to one endpoint, since the server started. */
export interface RequestCounts {
  api: string;
  endpoint: string;
  statuses: Map<number, { count: number }>;
  /** How many fell into each bucket, and into no earlier one. */
  durations: number[];
  milliseconds: number;
  hits: number;
  misses: number;
}

function emptyCounts(api: string, endpoint: string): RequestCounts {
  const durations = durationBounds.map(() => 0);
  return { api, endpoint, statuses: new Map(), durations, milliseconds: 0, hits: 0, misses: 0 };
}

const nameOf = ({ namespace, key }: Endpoint) => `${namespace} ${key}`;

/** Counts requests by endpoint. No label comes from a request, so callers cannot make it grow. */
export class RequestMetrics {
  readonly #elsewhere = emptyCounts('', '');
  /** An edit makes a new `Endpoint`, which carries on the counts of its name. */
  readonly #byName = new Map<string, RequestCounts>();
  #byEndpoint = new WeakMap<Endpoint, RequestCounts>();

  /** `cache` is the answer's `x-cache` header. */
  observe({ endpoint }: Call, status: number, milliseconds: number, cache: string | undefined): void {
    const counts = endpoint ? (this.#byEndpoint.get(endpoint) ?? this.#meet(endpoint)) : this.#elsewhere;
    const answered = counts.statuses.get(status);
    if (answered) answered.count++;
    else counts.statuses.set(status, { count: 1 });
    let bucket = 0;
    while (milliseconds > (durationBounds[bucket] ?? Infinity)) bucket++;
    counts.durations[bucket] = (counts.durations[bucket] ?? 0) + 1;
    counts.milliseconds += milliseconds;
    if (cache === 'HIT') counts.hits++;
    else if (cache !== undefined) counts.misses++;
  }

  /** Forgets the endpoints that these APIs no longer have. */
  retain(apis: Iterable<Api>): void {
    const present = new Set([...apis].flatMap(({ endpoints }) => endpoints.map(nameOf)));
    for (const name of this.#byName.keys()) if (!present.has(name)) this.#byName.delete(name);
    this.#byEndpoint = new WeakMap();
  }

  /** Requests that reached no endpoint come first, with empty labels. */
  counts(): RequestCounts[] {
    return [this.#elsewhere, ...this.#byName.values()];
  }

  #meet(endpoint: Endpoint): RequestCounts {
    const counts = this.#byName.get(nameOf(endpoint)) ?? emptyCounts(endpoint.namespace, endpoint.key);
    this.#byName.set(nameOf(endpoint), counts);
    this.#byEndpoint.set(endpoint, counts);
    return counts;
  }
}

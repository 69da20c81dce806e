import { Gate } from '../access/gate.ts';
import { RateLimits } from '../access/rate-limits.ts';
import { ResponseCache } from '../apis/cache.ts';
import type { Host } from '../apis/call.ts';
import type { Endpoint } from '../apis/endpoint.ts';
import type { Conductor } from '../automations/conductor.ts';
import type { Log } from '../pipeline/services.ts';
import type { Settings } from '../project/config-spec.ts';
import { fingerprint, type Revision } from '../project/revision.ts';
import { Connections } from './connections.ts';
import type { SelfAccess } from './local-server.ts';
import { makeServices } from './services.ts';
import { type Durable, makeWork } from './work.ts';

/** A revision with its settings and live things. A request takes one at its start, and keeps it to its end. */
export interface Runtime extends Host {
  revision: Revision;
  settings: Settings;
  appliedAt: number;
  conductor: Conductor;
}

/** Makes the runtimes of one server. They share what must outlive a revision. */
export class Runtimes {
  readonly gate: Gate;
  readonly connections = new Connections();
  readonly #log: Log;
  readonly #rateLimits = new RateLimits();
  readonly #runs = { active: 0 };
  #cache: ResponseCache | undefined;

  constructor(log: Log) {
    this.#log = log;
    this.gate = new Gate(log);
  }

  make(revision: Revision, settings: Settings, self: SelfAccess, durable: Durable): Runtime {
    if (this.#cache?.maxBytes !== settings.limits.cache) this.#cache = new ResponseCache(settings.limits.cache);
    const services = makeServices(revision, settings, this.#log, this.connections, self);
    const fingerprints = new Map<Endpoint, string>();
    return {
      revision,
      settings,
      services,
      appliedAt: Date.now(),
      gate: this.gate,
      rateLimits: this.#rateLimits,
      cache: this.#cache,
      runs: this.#runs,
      work: makeWork(revision, services.files, durable),
      conductor: durable.conductor,
      checkResponses: settings.server.checkResponses,
      publicUrl: settings.server.url,
      fingerprint(endpoint) {
        let known = fingerprints.get(endpoint);
        if (known === undefined) {
          known = fingerprint(revision, endpoint, settings);
          fingerprints.set(endpoint, known);
        }
        return known;
      },
    };
  }
}

import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { JobContext } from '../jobs/job.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Services } from '../pipeline/services.ts';
import type { Settings } from '../project/config-spec.ts';
import { Loader } from '../project/load.ts';
import type { Revision } from '../project/revision.ts';
import { Connections } from '../runtime/connections.ts';
import { makeServices } from '../runtime/services.ts';
import { resolveSettings } from '../runtime/settings.ts';
import { loadStored } from '../runtime/stored-revision.ts';
import { headline } from '../source/problem.ts';
import { DataError } from '../values/data-error.ts';
import { ask, type Greeting } from './engine-talk.ts';

/** A revision as an engine runs it. */
export interface Prepared {
  revision: Revision;
  settings: Settings;
  services: Services;
  secrets: string[];
  resolvedAt: number;
}

/** How long secrets are trusted not to have been rotated, in milliseconds. */
const FRESH = 1000;
const silence = { write() {} };

/** The revisions that an engine's jobs were submitted under. It asks the server for each, once. */
export class EngineRevisions {
  readonly #greeting: Greeting;
  readonly #loader: Loader;
  readonly #connections = new Connections();
  readonly #known = new LRUCache<string, Maybe<Prepared>>({ max: 8 });

  constructor(greeting: Greeting) {
    this.#greeting = greeting;
    this.#loader = new Loader(greeting.environment);
  }

  get(id: string, context: JobContext): Maybe<Prepared> {
    let prepared = this.#known.get(id);
    if (prepared instanceof Promise || (prepared && Date.now() - prepared.resolvedAt < FRESH)) return prepared;
    prepared = prepared ? this.#prepare(prepared.revision, prepared) : this.#fetch(id, context);
    this.#known.set(id, prepared);
    return prepared;
  }

  async #fetch(id: string, context: JobContext): Promise<Prepared> {
    try {
      const { stored, root } = await ask(context, 'revision', id);
      const prepared = this.#prepare(loadStored(this.#loader, id, stored, root));
      this.#known.set(id, prepared);
      return prepared;
    } catch (error) {
      this.#known.delete(id);
      throw error;
    }
  }

  #prepare(revision: Revision, before?: Prepared): Prepared {
    const resolved = resolveSettings(revision.config, revision.root, process.env);
    const { settings = before?.settings, secrets, problems } = resolved;
    if (!settings) throw new DataError('failed', `the settings are not valid: ${problems.map(headline)[0]}`);
    const isSame = before && isDeepStrictEqual(before.settings, settings);
    const services = isSame
      ? before.services
      : makeServices(revision, settings, silence, this.#connections, this.#greeting.self);
    return { revision, settings, services, secrets, resolvedAt: Date.now() };
  }
}

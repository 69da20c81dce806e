import { LRUCache } from 'lru-cache';
import type { Edition } from '../automations/automation.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { secretVars } from '../project/config.ts';
import { Loader } from '../project/load.ts';
import { needsOf, type Revision, workspaceName } from '../project/revision.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type Environment, resolveSettings } from '../runtime/settings.ts';
import { loadStored } from '../runtime/stored-revision.ts';
import type { Store } from '../store/store.ts';
import type { Row } from '../values/value.ts';

interface Parts {
  store: Store;
  environment: string | undefined;
  variables: Environment;
  runtime(): Runtime;
  keep(revision: Revision): Maybe<void>;
}

/** Revisions as automations see them: the running one, and the older ones that runs began on. */
export class Editions {
  readonly #parts: Parts;
  readonly #current = new WeakMap<Runtime, Edition>();
  readonly #older = new LRUCache<string, Edition>({ max: 4 });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  current(): Edition {
    const runtime = this.#parts.runtime();
    const edition = this.#current.get(runtime) ?? this.#make(runtime.revision, runtime.settings.vars);
    this.#current.set(runtime, edition);
    return edition;
  }

  async get(id: string): Promise<Edition> {
    const { store, environment, variables, runtime } = this.#parts;
    const known = this.current().revision === id ? this.current() : this.#older.get(id);
    if (known) return known;
    const { root } = runtime().revision;
    const revision = loadStored(new Loader(environment), id, await store.revision(id), root);
    const edition = this.#make(revision, resolveSettings(revision.config, root, variables).settings?.vars ?? {});
    this.#older.set(id, edition);
    return edition;
  }

  #make(revision: Revision, vars: Row): Edition {
    const secret = secretVars(revision.config);
    const open = Object.fromEntries(Object.entries(vars).filter(([name]) => !secret.includes(name)));
    return {
      revision: revision.id,
      automations: revision.automations,
      globals: { vars: open, server: this.#parts.runtime().services.server },
      workspace: (name) => revision.workspaces.get(workspaceName(name)),
      locksOf: (name) => needsOf(revision, name).remembering,
      keep: () => this.#parts.keep(revision),
    };
  }
}

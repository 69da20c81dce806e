import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { firstAdminToken } from '../access/first-admin.ts';
import { builtInRoles } from '../access/rule.ts';
import { changesBetween } from '../project/changes.ts';
import { type Config, loadConfig } from '../project/config.ts';
import type { Settings } from '../project/config-spec.ts';
import { Loader } from '../project/load.ts';
import type { Revision } from '../project/revision.ts';
import { configNames, isDefinition, type Snapshot } from '../project/snapshot.ts';
import { type SelfAccess, selfToken } from '../runtime/local-server.ts';
import { type Runtime, Runtimes } from '../runtime/runtime.ts';
import { type Environment, type Resolved, resolveSettings } from '../runtime/settings.ts';
import type { Durable } from '../runtime/work.ts';
import { fileProblem, isError, orderProblems, type Problem } from '../source/problem.ts';
import { SourceFile } from '../source/source-file.ts';
import { reasonOf } from '../values/data-error.ts';
import { defaultLimits } from '../values/limits.ts';
import type { ServerLog } from './log.ts';

export interface Candidate {
  revision: Revision;
  settings: Settings;
}

/** Decides what runs: builds each new revision beside the old, and swaps it in whole or not at all. */
export class Reconciler {
  /** Of the newest files, which may be ahead of what runs. */
  problems: readonly Problem[] = [];
  /** The text of the newest sound flow.config.yaml, and the store that it names. */
  configText: string | undefined;
  store = '.flow';
  readonly #environment: string | undefined;
  readonly #loader: Loader;
  readonly #variables: Environment;
  readonly #log: ServerLog;
  readonly #runtimes: Runtimes;
  #runtime: Runtime | undefined;
  #live: { self: SelfAccess; durable: Durable } | undefined;
  #revision: Revision | undefined;
  #fileProblems: Problem[] = [];
  /** The newest sound `flow.config.yaml`, which says who may sign in even while another file is broken. */
  #config: Config | undefined;
  #firstAdmin: string | null | undefined;

  constructor(environment: string | undefined, variables: Environment, log: ServerLog) {
    this.#environment = environment;
    this.#loader = new Loader(environment);
    this.#variables = variables;
    this.#log = log;
    this.#runtimes = new Runtimes(log);
  }

  get runtime(): Runtime {
    if (!this.#runtime) throw new Error('no revision has been applied');
    return this.#runtime;
  }

  /** What the files would run as, if they are sound. Secrets are read again even if no file has `changed`. */
  consider(snapshot: Snapshot, changed: boolean): Candidate | undefined {
    if (changed) this.#load(snapshot);
    const resolved = this.#config && resolveSettings(this.#config, snapshot.root, this.#variables);
    this.problems = orderProblems([...this.#fileProblems, ...(resolved?.problems ?? [])]);
    if (resolved) this.#admit(resolved, snapshot.root);
    const revision = this.#revision;
    return revision && resolved?.settings && { revision, settings: resolved.settings };
  }

  /** For a start on broken files: what ran before. `configText` says who may sign in, unless the files still do. */
  fallBack(snapshot: Snapshot, configText: string | undefined): Candidate | undefined {
    const { revision } = new Loader(this.#environment).load(snapshot);
    const settings = revision && resolveSettings(revision.config, revision.root, this.#variables).settings;
    if (!revision || !settings) return undefined;
    const source = configText === undefined ? undefined : new SourceFile('flow.config.yaml', configText, defaultLimits);
    this.#config ??= source ? loadConfig(source, this.#environment, []) : revision.config;
    return { revision, settings };
  }

  start(candidate: Candidate, self: SelfAccess, durable: Durable): void {
    this.#live = { self, durable };
    this.#apply(candidate);
    const { root } = candidate.revision;
    if (this.#config) this.#admit(resolveSettings(this.#config, root, this.#variables), root);
  }

  close(): Promise<void> {
    return this.#runtimes.connections.close();
  }

  follow(snapshot: Snapshot, changed: boolean): void {
    const { problems: known, runtime: before } = this;
    const candidate = this.consider(snapshot, changed);
    const hasNewProblems = !isDeepStrictEqual(known, this.problems);
    // Every error is news until it is mended, but a warning only once.
    const isNews = (problem: Problem) =>
      isError(problem) || !known.some(({ file, message }) => file === problem.file && message === problem.message);
    if (hasNewProblems) this.#log.problems(this.problems.filter(isNews));
    if (!candidate) {
      if (hasNewProblems)
        this.#log.write('error', `the change was not applied; still serving revision ${before.revision.id}`);
      // The running revision still follows its own secrets.
      const { settings } = resolveSettings(before.revision.config, before.revision.root, this.#variables);
      if (settings && !isDeepStrictEqual(settings, before.settings))
        this.#apply({ revision: before.revision, settings });
      return;
    }
    const { revision, settings } = candidate;
    const isSameRevision = revision.id === before.revision.id;
    if (revision !== before.revision || !isDeepStrictEqual(settings, before.settings)) this.#apply(candidate);
    if (!isSameRevision) this.#log.applied(revision.id, changesBetween(before.revision, revision));
    else if (hasNewProblems) this.#log.write('info', `the files are sound, and match revision ${revision.id}`);
    if (settings.store !== before.settings.store) this.#log.write('warn', 'store takes effect at the next start');
    for (const key of ['host', 'port'] as const) {
      if (settings.server[key] !== before.settings.server[key])
        this.#log.write('warn', `server.${key} takes effect at the next start`);
    }
  }

  #apply({ revision, settings }: Candidate): void {
    if (this.#live) this.#runtime = this.#runtimes.make(revision, settings, this.#live.self, this.#live.durable);
  }

  #load(snapshot: Snapshot): void {
    const hasDefinitions = ({ files }: Pick<Snapshot, 'files'>) => [...files.keys()].some(isDefinition);
    if (this.#runtime && hasDefinitions(this.#runtime.revision) && !hasDefinitions(snapshot)) {
      this.#revision = undefined;
      this.#fileProblems = [
        ...snapshot.problems,
        fileProblem('.', 'the project is suddenly empty; restart the server if that is meant'),
      ];
      return;
    }
    const { revision, config, problems } = this.#loader.load(snapshot);
    this.#revision = revision;
    this.#config = config ?? this.#config;
    if (config)
      this.configText = String(configNames.map((name) => snapshot.files.get(name)?.bytes).find(Boolean) ?? '');
    this.#fileProblems = problems;
  }

  #admit({ settings, adminToken, secrets }: Resolved, root: string): void {
    this.#log.conceal(secrets);
    if (!settings) return;
    const { users, oidc, store } = settings;
    this.store = store;
    if (!this.#live) return;
    const { self } = this.#live;
    // A ":" keeps these names apart from any user's.
    const own = builtInRoles.map((role) => [`self:${role}`, { roles: [role], token: selfToken(self, role) }]);
    const hasAdmin = adminToken !== undefined || Object.values(users).some(({ roles }) => roles.includes('admin'));
    this.#runtimes.gate.update({
      users: { ...users, ...Object.fromEntries(own) },
      oidc,
      adminToken: hasAdmin ? adminToken : this.#makeFirstAdmin(resolve(root, store)),
    });
  }

  #makeFirstAdmin(store: string): string | undefined {
    if (this.#firstAdmin !== undefined) return this.#firstAdmin ?? undefined;
    try {
      const { token, path } = firstAdminToken(store);
      this.#firstAdmin = token;
      this.#log.write('info', `no admin is configured; sign in as one with "Authorization: Bearer $(cat ${path})"`);
    } catch (error) {
      this.#firstAdmin = null;
      this.#log.write(
        'warn',
        `no admin is configured, and no token can be kept for one (${reasonOf(error)}); set MILLRACE_ADMIN_TOKEN`,
      );
    }
    return this.#firstAdmin ?? undefined;
  }
}

import { purgeAfter } from '../apis/answerer.ts';
import { resultOfUnfinished } from '../apis/queued.ts';
import { logFields } from '../automations/automation.ts';
import { type Clock, systemClock } from '../automations/clock.ts';
import { Conductor } from '../automations/conductor.ts';
import { Dispatcher } from '../jobs/dispatcher.ts';
import type { Ended, OnEnd } from '../jobs/job.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import type { Revision } from '../project/revision.ts';
import type { Snapshot } from '../project/snapshot.ts';
import { builtFile } from '../runtime/built-file.ts';
import { projectFolders } from '../runtime/folders.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Environment } from '../runtime/settings.ts';
import { stateEntries, stateSpace } from '../runtime/state.ts';
import { toSnapshot, toStored } from '../runtime/stored-revision.ts';
import type { Durable } from '../runtime/work.ts';
import { openStore } from '../store/open.ts';
import { DataError, messageOf } from '../values/data-error.ts';
import { Editions } from './editions.ts';
import { answering, type Effects, type Greeting } from './engine-talk.ts';
import { lateStore } from './late-store.ts';
import type { ServerLog } from './log.ts';

/** A flood of failing requests leaves this many job records a minute. The log has them all. */
const FAILURES_A_MINUTE = 100;
const MINUTE = 60_000;

/** Keeps what must outlast the process: revisions, jobs and their results. */
export class Keeper implements Durable {
  readonly store: ReturnType<typeof lateStore>;
  readonly jobs: Dispatcher;
  readonly conductor: Conductor;
  readonly #log: ServerLog;
  /** The revisions known to be in the store, or on their way. */
  readonly #kept = new Map<string, Maybe<void>>();
  #runtime: Runtime | undefined;
  #dispatching: Promise<void> | undefined;
  #tidiedAt = Date.now();
  #failures = { since: 0, count: 0 };
  #lastFault = '';
  #config: string | undefined;

  constructor(
    storeFolder: string,
    variables: Environment,
    log: ServerLog,
    greeting: () => Greeting,
    clock: Clock = systemClock,
  ) {
    this.#log = log;
    const store = lateStore(storeFolder, () =>
      openStore(storeFolder, { worker: builtFile('store-worker'), exclusive: true }),
    );
    this.store = store;
    this.jobs = new Dispatcher({
      store,
      log,
      greeting,
      entry: builtFile('engine'),
      env: variables,
      onEnd: (ended) => this.#onEnd(ended),
      answer: answering({
        revision: async (id) => ({ stored: await store.revision(id), root: this.#runtime?.revision.root ?? '' }),
        state: (workspace) => store.entry(stateSpace, workspace),
        messages: (task) => {
          const [run = '', message = '', action = ''] = task.split(' ');
          return this.conductor.messagesOf(run, { message, action });
        },
      }),
    });
    const runtime = () => {
      if (!this.#runtime) throw new DataError('unavailable', 'the server is starting', { status: 503 });
      return this.#runtime;
    };
    const keep = (revision: Revision) => this.keep(revision);
    const editions = new Editions({ store, variables, environment: greeting().environment, runtime, keep });
    this.conductor = new Conductor({
      store,
      log,
      clock,
      jobs: this.jobs,
      current: () => editions.current(),
      edition: (id) => editions.get(id),
      locate: (path) => projectFolders(runtime().revision, runtime().settings).locate(path, true),
      keep: () => runtime().settings.history.keep,
      mostHops: () => runtime().settings.limits.triggerHops,
    });
  }

  /** Told what runs, at each poll. Whatever failed for want of the store is tried again. */
  follow(runtime: Runtime): void {
    const { revision, settings } = runtime;
    if (revision.id !== this.#runtime?.revision.id) this.#kept.delete(revision.id);
    this.#runtime = runtime;
    this.jobs.configure(settings);
    this.#dispatching ??= this.jobs.start().catch((error) => {
      this.#dispatching = undefined;
      this.#report(error);
    });
    this.keep(revision)?.catch((error) => this.#report(error));
    this.conductor.follow();

    const { keep } = settings.history;
    if (Date.now() - this.#tidiedAt < Math.min(keep / 2, MINUTE)) return;
    this.#tidiedAt = Number.POSITIVE_INFINITY;
    for (const id of this.#kept.keys()) if (id !== revision.id) this.#kept.delete(id);
    this.store
      .tidy(Date.now() - keep)
      .catch((error) => this.#report(error))
      .finally(() => (this.#tidiedAt = Date.now()));
  }

  /** Keeps the newest sound flow.config.yaml, so that a restart on a broken one brings back no revoked user. */
  keepConfig(text: string): void {
    if (text === this.#config) return;
    this.#config = text;
    this.store
      .commit({ entries: [{ space: 'server', key: 'config', value: text }] })
      .catch(() => (this.#config = undefined));
  }

  /** What an earlier start left: the last revision that was applied, and the newest sound config. */
  async lastGood(root: string): Promise<{ snapshot: Snapshot; config: string | undefined } | undefined> {
    const stored = await this.store.revision();
    return stored && { snapshot: toSnapshot(stored, root), config: await this.store.entry('server', 'config') };
  }

  keep(revision: Revision): Maybe<void> {
    if (this.#kept.has(revision.id)) return this.#kept.get(revision.id);
    const saving = this.#save(revision).then(
      () => void this.#kept.set(revision.id, undefined),
      (error) => {
        this.#kept.delete(revision.id);
        throw error;
      },
    );
    this.#kept.set(revision.id, saving);
    return saving;
  }

  admitFailure(): boolean {
    if (Date.now() - this.#failures.since > MINUTE) this.#failures = { since: Date.now(), count: 0 };
    return ++this.#failures.count <= FAILURES_A_MINUTE;
  }

  conceal(text: string): string {
    return this.#log.redact(text);
  }

  async #save(revision: Revision): Promise<void> {
    await this.store.saveRevision(toStored(revision));
    this.#lastFault = '';
    // A slow request may bring an older one, which must not stay the latest.
    const current = this.#runtime?.revision;
    if (current && current.id !== revision.id) await this.store.saveRevision(toStored(current));
  }

  #onEnd(ended: Ended): ReturnType<OnEnd> {
    const { job, ending, result } = ended;
    const { states = {}, emitted = [], error }: Effects = ended.effects === undefined ? {} : JSON.parse(ended.effects);
    if (job.ticket && !result) ending.result = resultOfUnfinished(ended);
    if (ending.status === 'failure') {
      const api = job.sourceType === 'dataVirtualization' ? { api: job.sourceID, endpoint: job.description } : null;
      const source = job.run === undefined ? api : logFields(job.sourceID ?? '');
      this.#log.write('error', `job ${job.id} failed: ${ending.statusMessage}`, { job: job.id, ...source });
    }
    // Its caller may have left, or never have waited, so a write purges here.
    const isWrite = result && result.status < 400 && !/^(?:GET|HEAD) /.test(job.description);
    const following = this.conductor.concerns(ended)
      ? this.conductor.onEnd({ job, ending, emitted, error })
      : undefined;
    if (ended.effects === undefined && !isWrite && !following) return undefined;
    return andThen(following, (move) => ({
      add: move?.add,
      entries: [...stateEntries(Object.entries(states)), ...(move?.entries ?? [])],
      committed: () => {
        move?.committed();
        if (isWrite) this.#purge(job.sourceID, job.description);
      },
    }));
  }

  #purge(namespace: string | null, key: string): void {
    const runtime = this.#runtime;
    if (!runtime || namespace === null) return;
    const endpoint = runtime.revision.apis.get(namespace)?.endpoints.find((candidate) => candidate.key === key);
    if (endpoint) purgeAfter(endpoint, runtime);
    else runtime.cache.purge(namespace);
  }

  #report(error: unknown): void {
    const fault = messageOf(error);
    if (fault !== this.#lastFault) this.#log.write('error', `${fault}; jobs are refused until it is mended`);
    this.#lastFault = fault;
  }
}

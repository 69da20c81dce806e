import { isDeepStrictEqual } from 'node:util';
import { isUnavailable } from '../store/faults.ts';
import type { Change, NewJob, Store } from '../store/store.ts';
import { DataError } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import type { Backlog } from './dispatch/backlog.ts';
import type { Verdict } from './dispatch/endings.ts';
import { MemoryBacklog } from './dispatch/memory-backlog.ts';
import { Routing } from './dispatch/routing.ts';
import { Scheduler, type Surroundings } from './dispatch/scheduler.ts';
import type { Ended, EngineState, Jobs, QueueState } from './job.ts';
import { type EnginesSpec, type QueuesSpec, queuesSpec } from './spec.ts';

export interface JobsConfig {
  engines: EnginesSpec;
  queues: QueuesSpec;
  limits: Limits;
}

const PAGE = 2000;

const cancelled: Verdict = { interruption: 'cancelled', message: 'the job was cancelled' };
const shutdown: Verdict = { interruption: 'shutdown', message: 'the server is stopping' };
const refusal = (message: string) => new DataError('unavailable', message, { status: 503 });

/** Keeps jobs in the store, and runs them on engines. */
export class Dispatcher implements Jobs {
  readonly #store: Store;
  readonly #backlog: Backlog;
  readonly #scheduler: Scheduler;
  #config: Pick<JobsConfig, 'engines' | 'queues'> | undefined;
  #routing = new Routing({}, queuesSpec.parse({}));
  /** Jobs that have been submitted, and are not yet on disk. */
  #arriving = 0;
  #started: Promise<void> | undefined;
  #stopped: Promise<void> | undefined;

  constructor(surroundings: Surroundings) {
    this.#store = surroundings.store;
    this.#backlog = new MemoryBacklog(this.#routing);
    this.#scheduler = new Scheduler(surroundings, this.#backlog);
  }

  configure({ engines, queues, limits }: JobsConfig): void {
    this.#scheduler.runs.limits = limits;
    if (this.#stopped || isDeepStrictEqual(this.#config, { engines, queues })) return;
    this.#routing = new Routing(engines, queues);
    if (!isDeepStrictEqual(this.#config?.queues, queues)) this.#backlog.route(this.#routing);
    this.#config = { engines, queues };
    this.#scheduler.engines.configure(engines, this.#routing);
    this.#scheduler.nudge();
  }

  /**
   * Reads the jobs that have not ended. None starts until all are known, since the last may have to go first.
   * If it rejects, it may be called again.
   */
  start(): Promise<void> {
    this.#started ??= this.#resume().catch((error) => {
      this.#started = undefined;
      if (!this.#stopped) throw error;
    });
    return this.#started;
  }

  /** Running jobs get `grace` milliseconds. The rest are interrupted, and run again after the next start. */
  stop(grace: number): Promise<void> {
    this.#stopped ??= this.#drain(grace);
    return this.#stopped;
  }

  queueFor(repository: string): string {
    return this.#routing.queueFor(repository);
  }

  async submit(jobs: readonly NewJob[], entries?: Change['entries']): Promise<number[]> {
    const { queuedJobs } = this.#scheduler.runs.limits;
    if (this.#stopped) throw refusal(shutdown.message);
    if (jobs.length > 0 && this.#backlog.size + this.#arriving + jobs.length > queuedJobs) {
      throw refusal(`the queues are full: at most ${queuedJobs} jobs may wait (limits.queuedJobs)`);
    }
    this.#arriving += jobs.length;
    try {
      const ids = (await this.#store.commit({ add: jobs, entries })) ?? [];
      this.#scheduler.admit(jobs, ids);
      return ids;
    } catch (error) {
      throw isUnavailable(error) && !error.disclosure ? refusal(error.message) : error;
    } finally {
      this.#arriving -= jobs.length;
      this.#scheduler.nudge();
    }
  }

  ended(id: number): Promise<Ended> | undefined {
    return this.#scheduler.ledger.watch(id);
  }

  async cancel(id: number): Promise<boolean> {
    if (!this.#scheduler.isOpen) await this.#started;
    const ended = this.ended(id);
    if (!ended && this.#stopped) throw refusal(shutdown.message);
    if (!ended) return false;
    this.#scheduler.interrupt(id, cancelled);
    return (await ended).ending.status === 'cancelled';
  }

  engines(): EngineState[] {
    return this.#scheduler.engines.states();
  }

  queues(): QueueState[] {
    const { runs, endings } = this.#scheduler;
    const states = new Map<string, QueueState>();
    for (const [name, queue] of this.#routing.queues) {
      states.set(name, { ...queue, ...this.#backlog.depth(name), running: 0, ended: { ...endings.countsOf(name) } });
    }
    for (const { task, timeStarted } of runs.all.values()) {
      const state = states.get(this.#routing.queueOf(task.job));
      if (!state) continue;
      state[timeStarted === undefined ? 'queued' : 'running']++;
      if (timeStarted === undefined) state.oldest = Math.min(state.oldest ?? Infinity, task.job.timeQueued);
    }
    return [...states.values()];
  }

  async #resume(): Promise<void> {
    const scheduler = this.#scheduler;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const from: number = after;
      const page = await scheduler.retries.persist(() => this.#store.pending(from, PAGE));
      if (this.#stopped) return;
      for (const job of page) {
        if (job.attempt > 0) this.#store.requeued(job.id, job.strikes, job.isSuspect);
        scheduler.resume(job);
      }
      after = page.at(-1)?.id;
    }
    scheduler.isOpen = true;
    scheduler.nudge();
  }

  async #drain(grace: number): Promise<void> {
    const scheduler = this.#scheduler;
    const { runs, engines, endings, retries, ledger } = scheduler;
    const graceEnd = performance.now() + grace;
    const isGraceOver = () => performance.now() >= graceEnd;
    scheduler.isOpen = false;
    engines.configure({}, this.#routing);
    for (const [id, run] of runs.all) if (run.timeStarted === undefined) runs.interrupt(id, shutdown);
    await scheduler.until(() => (runs.all.size === 0 && endings.isIdle) || isGraceOver());
    for (const id of runs.all.keys()) runs.interrupt(id, shutdown);
    retries.giveUp();
    await scheduler.until(() => engines.haveExited && endings.isIdle && this.#arriving === 0);
    ledger.abandon(refusal(shutdown.message));
  }
}

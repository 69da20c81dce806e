import type { NewJob, PendingJob, Store } from '../../store/store.ts';
import type { OnEnd } from '../job.ts';
import type { Finished } from '../protocol.ts';
import type { Backlog } from './backlog.ts';
import { Endings, type Verdict } from './endings.ts';
import type { Launch } from './engine-process.ts';
import { Engines } from './engines.ts';
import { expiredWaiting } from './expiry.ts';
import { Ledger } from './ledger.ts';
import { Retries } from './retries.ts';
import { Runs } from './runs.ts';
import type { Task } from './task.ts';

export interface Surroundings extends Launch {
  store: Store;
  onEnd: OnEnd;
}

/** How often deadlines are looked at while any job is pending, in milliseconds. One timer serves them all. */
const TICK = 25;

/** Moves each job on: from the backlog to an engine, and from there to its end or back. */
export class Scheduler {
  readonly retries: Retries;
  readonly ledger: Ledger;
  readonly engines: Engines;
  readonly runs: Runs;
  readonly endings: Endings;
  /** Whether jobs may leave the backlog. */
  isOpen = false;
  readonly #backlog: Backlog;
  #isDue = false;
  #ticker: NodeJS.Timeout | undefined;
  #awaited: { holds(): boolean; resolve(): void }[] = [];

  constructor(surroundings: Surroundings, backlog: Backlog) {
    const { store, log, onEnd } = surroundings;
    const retries = new Retries(log);
    const ledger = new Ledger(store, retries);
    this.#backlog = backlog;
    this.retries = retries;
    this.ledger = ledger;
    this.endings = new Endings({ store, log, onEnd, ledger, retries, admit: (jobs, ids) => this.admit(jobs, ids) });
    this.runs = new Runs({
      store,
      unshelve: (task) => ledger.unshelve(task).then(() => this.nudge()),
      // The locks are held until the end is on disk, so that the next job sees what this one remembered.
      end: (task, finished, verdict) => this.#end(task, finished, verdict, true),
      requeue: (task) => {
        backlog.release(task);
        backlog.add(task);
      },
    });
    this.engines = new Engines(surroundings, {
      ready: () => this.nudge(),
      news: (news) => {
        this.runs.hear(news);
        this.nudge();
      },
      gone: (process, cause) => {
        this.runs.recover(process, cause);
        this.nudge();
      },
    });
  }

  /** Queues jobs that have just been committed. */
  admit(jobs: readonly NewJob[], ids: readonly number[]): void {
    ids.forEach((id, index) => {
      const job = jobs[index];
      if (job) this.resume({ id, attempt: 0, strikes: 0, ...job });
    });
  }

  /** Queues a job, unless it is known already. */
  resume(job: PendingJob): void {
    const task = this.ledger.open(job);
    if (task) this.#backlog.add(task);
    this.nudge();
  }

  /** Stops a job, whether it waits or runs. */
  interrupt(id: number, verdict: Verdict): void {
    const task = this.#backlog.remove(id);
    if (task) this.#end(task, undefined, verdict, false);
    else this.runs.interrupt(id, verdict);
    this.nudge();
  }

  /** Something has changed. All that changes in one turn is acted on together, which is what makes batches. */
  nudge(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      this.#advance();
    });
  }

  /** Resolves once `holds`, which is asked after each change. */
  until(holds: () => boolean): Promise<void> {
    this.nudge();
    return new Promise((resolve) => this.#awaited.push({ holds, resolve }));
  }

  #advance(): void {
    const backlog = this.#backlog;
    const now = Date.now();
    if (this.isOpen) {
      backlog.advance(now);
      while (!this.endings.isBehind) {
        const task = backlog.takeExpired(now);
        if (!task) break;
        this.#end(task, undefined, expiredWaiting(task.job), false);
      }
      if (!this.endings.isBehind) this.engines.fill(backlog, (task, process) => this.runs.give(task, process));
      this.runs.launch(now);
    }
    this.engines.dismissIdle();
    if (this.ledger.size > 0) this.#ticker ??= setTimeout(() => this.#tick(), TICK);
    if (this.#awaited.length > 0) {
      const met = this.#awaited.filter(({ holds }) => holds());
      this.#awaited = this.#awaited.filter((awaited) => !met.includes(awaited));
      for (const { resolve } of met) resolve();
    }
  }

  #tick(): void {
    this.#ticker = undefined;
    this.runs.patrol(Date.now());
    this.#advance();
  }

  #end(task: Task, finished: Finished | undefined, verdict: Verdict | undefined, holdsLocks: boolean): void {
    void this.endings.end(task, finished, verdict).then(() => {
      if (holdsLocks) this.#backlog.release(task);
      this.nudge();
    });
  }
}

import type { PendingJob, Store } from '../../store/store.ts';
import { messageOf } from '../../values/data-error.ts';
import { defaultLimits, type Limits } from '../../values/limits.ts';
import type { Finished, News } from '../protocol.ts';
import type { Verdict } from './endings.ts';
import type { EngineProcess } from './engine-process.ts';
import { host } from './engines.ts';
import { expiredWaiting, overdue } from './expiry.ts';
import { type Task, waitsUntil } from './task.ts';

const TRIES = 3;
/** How long an interrupted job has to stop before its engine is killed, in milliseconds. */
const KILL_GRACE = 2000;

export interface Run {
  task: Task;
  process: EngineProcess;
  /** Unset while its process starts, or its payload is read. */
  timeStarted: number | undefined;
  verdict: Verdict | undefined;
  killAt: number;
}

interface Parts {
  store: Store;
  unshelve(task: Task): Promise<void>;
  end(task: Task, finished: Finished | undefined, verdict: Verdict | undefined): void;
  requeue(task: Task): void;
}

/** The jobs that have a slot on an engine. Each leaves by `end` or by `requeue`. */
export class Runs {
  limits: Limits = defaultLimits;
  readonly #parts: Parts;
  readonly #runs = new Map<number, Run>();
  readonly #unstarted = new Set<Run>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get all(): ReadonlyMap<number, Readonly<Run>> {
    return this.#runs;
  }

  give(task: Task, process: EngineProcess): void {
    const run: Run = { task, process, timeStarted: undefined, verdict: undefined, killAt: Infinity };
    this.#runs.set(task.job.id, run);
    this.#unstarted.add(run);
    process.jobs.add(task.job.id);
    process.wake();
    if (!task.isShelved) return;
    this.#parts.unshelve(task).catch((error) => {
      if (this.#unstarted.has(run)) this.#leave(run, { interruption: undefined, message: messageOf(error) });
    });
  }

  /** Starts the jobs that can start, with one message for each process. */
  launch(now: number): void {
    const batches = new Map<EngineProcess, PendingJob[]>();
    for (const run of this.#unstarted) {
      const { process, task } = run;
      const { job } = task;
      if (waitsUntil(job) <= now) this.#leave(run, expiredWaiting(job));
      else if (process.state === 'ready' && !task.isShelved) {
        this.#unstarted.delete(run);
        run.timeStarted = now;
        const attempt = ++job.attempt;
        this.#parts.store.started({
          id: job.id,
          attempt,
          engineName: process.name,
          engineHost: host,
          timeStarted: now,
        });
        if (!batches.get(process)?.push(job)) batches.set(process, [job]);
      }
    }
    for (const [process, jobs] of batches) process.send({ type: 'jobs', jobs, logLimit: this.limits.jobLog });
  }

  hear({ logs, finished }: News): void {
    for (const { id, lines } of logs) this.#parts.store.log(id, lines);
    for (const one of finished) {
      const run = this.#runs.get(one.id);
      // A job that succeeds has had its effects, however late it is.
      if (run) this.#leave(run, one.report.status === 'success' ? undefined : this.#verdictOn(run, Date.now()), one);
    }
  }

  interrupt(id: number, verdict: Verdict): void {
    const run = this.#runs.get(id);
    if (!run || !verdict.interruption) return;
    if (run.timeStarted === undefined) this.#leave(run, verdict);
    else if (!run.verdict) {
      run.verdict = verdict;
      run.killAt = performance.now() + KILL_GRACE;
      run.process.send({ type: 'interrupt', id, why: verdict.interruption });
    } else if (run.verdict.interruption === 'shutdown') run.verdict = verdict;
  }

  /** Interrupts the jobs whose time is up, and kills the engines of those that would not stop. */
  patrol(now: number): void {
    const elapsed = performance.now();
    for (const [id, run] of this.#runs) {
      const verdict = this.#verdictOn(run, now);
      if (verdict && !run.verdict) this.interrupt(id, verdict);
      else if (elapsed >= run.killAt && run.process.state === 'ready') run.process.kill();
    }
  }

  /** Deals with the jobs of a process that has gone. With no `cause`, the server ended it, and nobody is to blame. */
  recover(process: EngineProcess, cause: string | undefined): void {
    const runs = [...process.jobs].flatMap((id) => this.#runs.get(id) ?? []);
    const wasAlone = runs.filter((run) => run.timeStarted !== undefined).length === 1;
    const what = `the engine "${process.name}" ${cause ?? 'was killed to stop another job'}`;
    for (const run of runs) {
      const { task } = run;
      if (cause && run.timeStarted !== undefined && !run.verdict) {
        // Once a suspect is found guilty, the crash that it shared counts too.
        if (wasAlone) task.job.strikes += task.job.isSuspect ? 2 : 1;
        task.job.isSuspect = !wasAlone;
      }
      const isSpent = task.job.strikes >= TRIES;
      const spent = { interruption: undefined, message: `the job brought its engine down ${TRIES} times: ${what}` };
      if (run.verdict || isSpent) this.#leave(run, run.verdict ?? spent);
      else this.#handBack(run, what);
    }
  }

  #verdictOn({ task, timeStarted, verdict }: Run, now: number): Verdict | undefined {
    return verdict ?? (timeStarted === undefined ? undefined : overdue(task.job, timeStarted, this.limits.job, now));
  }

  #leave(run: Run, verdict: Verdict | undefined, finished?: Finished): void {
    if (verdict?.interruption === 'shutdown') {
      if (finished?.log.length) this.#parts.store.log(finished.id, finished.log);
      this.#handBack(run, verdict.message);
    } else {
      this.#free(run);
      this.#parts.end(run.task, finished, verdict);
    }
  }

  #handBack(run: Run, why: string): void {
    const { store, requeue } = this.#parts;
    const { id, strikes, isSuspect } = run.task.job;
    if (run.timeStarted !== undefined) {
      store.log(id, [{ time: Date.now(), level: 'warn', message: `${why}; this job will run again` }]);
      store.requeued(id, strikes, isSuspect);
    }
    this.#free(run);
    requeue(run.task);
  }

  #free(run: Run): void {
    this.#runs.delete(run.task.job.id);
    this.#unstarted.delete(run);
    run.process.jobs.delete(run.task.job.id);
  }
}

import type { Maybe } from '../pipeline/flow.ts';
import type { Change, Ending, JobResult, LogLine, NewJob, PendingJob } from '../store/store.ts';

// The contract between the server, which keeps jobs, and what runs them on an engine. Payloads are opaque here.

/** What running a job came to. */
export interface Report extends Pick<Ending, 'statusMessage' | 'featureOutputCount' | 'steps'> {
  status: 'success' | 'failure';
  result?: JobResult | undefined;
  /** For `onEnd`: what the run remembered and emitted. */
  effects?: string | undefined;
}

export type Interruption = 'cancelled' | 'expired' | 'shutdown';

/** What a job has while it runs on an engine. */
export interface JobContext {
  /** The engine's memory cap in bytes, which holds for each process of the job's own too. */
  readonly memory: number | undefined;
  /** Lines beyond `limits.jobLog` are dropped, with a last one that says so. */
  log(level: LogLine['level'], message: string): void;
  /** Charges this job the CPU time that the engine has used since any job was last charged. */
  charge(): void;
  /** Adds what a process of the job's own has used. */
  add(usage: { cpuTime: number; peakMemoryUsage: number }): void;
  /** The job should stop soon. If it does not, its engine is killed. */
  onInterrupt(listener: (why: Interruption) => void): void;
  /** Asks the server's `answer`. Both ways carry what `structuredClone` can. */
  ask(question: unknown): Promise<unknown>;
}

export type Execute = (job: PendingJob, context: JobContext) => Maybe<Report>;

/** A job's end as the server sees it. `interruption` says why it was stopped, if it was. */
export interface Ended {
  job: PendingJob;
  ending: Ending;
  result: JobResult | undefined;
  effects: string | undefined;
  interruption: Interruption | undefined;
}

/** What else takes hold in the transaction that ends a job. It is asked once for each end that is about to commit. */
export type OnEnd = (
  ended: Ended,
) => Maybe<(Pick<Change, 'add' | 'entries'> & { committed?(ids: number[]): void }) | undefined>;

export interface EngineState {
  name: string;
  host: string;
  /** Unset until its first job, since an engine starts on demand. */
  pid: number | undefined;
  properties: readonly string[];
  concurrency: number;
  queues: string[];
  jobs: number[];
  restarts: number;
}

export interface QueueState {
  name: string;
  priority: number;
  repositories: readonly string[];
  engines: string[];
  queued: number;
  running: number;
  /** When the job that has waited longest was queued. */
  oldest: number | undefined;
  /** Since the server started. */
  ended: Record<Ending['status'], number>;
}

/** The server's side of jobs. */
export interface Jobs {
  /** The queue that takes a repository's jobs, unless they name one. */
  queueFor(repository: string): string;
  /**
   * Resolves with the jobs' ids once they, and the entries, are on disk. Rejects with a `DataError` that discloses 503
   * if the store is away, `limits.queuedJobs` is reached or the server is stopping; nothing is then kept.
   */
  submit(jobs: readonly NewJob[], entries?: Change['entries']): Promise<number[]>;
  /**
   * Resolves once the job's end is on disk. Ask in the turn in which `submit` resolves; `undefined` if it is not pending.
   * If the server stops first, this and `cancel` reject as `submit` does.
   */
  ended(id: number): Promise<Ended> | undefined;
  /** Resolves once the job has ended: false if it was not pending, or ended of itself first. */
  cancel(id: number): Promise<boolean>;
  engines(): EngineState[];
  queues(): QueueState[];
}

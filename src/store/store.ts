import type { Blobs } from './blobs.ts';

// What the server keeps. Times are milliseconds since 1970. JSON travels as text, which the store does not read.
// Every call rejects with a `DataError('unavailable')` while the store cannot serve it, and works again once it can.

export const jobStatuses = ['queued', 'running', 'success', 'failure', 'cancelled'] as const;
export type JobStatus = (typeof jobStatuses)[number];

export const sourceTypes = ['automations', 'schedules', 'streams', 'fmeflow', 'dataVirtualization'] as const;
export type SourceType = (typeof sourceTypes)[number];

export interface NewJob {
  repository: string;
  workspace: string;
  queue: string;
  sourceType: SourceType;
  /** The API's namespace, or the automation's name. */
  sourceID: string | null;
  /** The endpoint's key, or the action's name. */
  description: string;
  user: string | null;
  /** The id of a revision that is in the store. */
  revision: string;
  /** A JSON object. */
  parameters: string;
  /** Whatever else its run needs. */
  payload: string | null;
  /** Blobs that the payload names. They go when the job does. */
  blobs?: readonly string[];
  timeQueued: number;
  /** It waits in its queue until then. */
  notBefore?: number;
  /** It fails if it has not started by then. */
  startBy?: number;
  /** It fails if it has not ended by then. */
  endBy?: number;
  /** It fails if it runs for longer, in milliseconds. */
  maxRuntime?: number;
  /** Two jobs that share one of these never run at once. */
  locks?: readonly string[];
  /** For an async request: its random id, who may read its result, and for how long after the job ends. */
  ticket?: { id: string; owner: string | null; keep: number };
  /** In an automation: the job that it follows, and the run that it belongs to. */
  parent?: number;
  run?: string;
}

export interface PendingJob extends NewJob {
  id: number;
  /** How many times it has been started. */
  attempt: number;
  /** How many engines it has brought down. */
  strikes: number;
  /** It was among several jobs on an engine that went down, and has not run alone since. */
  isSuspect?: boolean;
}

export interface Start {
  id: number;
  attempt: number;
  engineName: string;
  engineHost: string;
  timeStarted: number;
}

export interface LogLine {
  time: number;
  level: 'info' | 'warn' | 'error';
  message: string;
}

/** What a job answered. A large body is a blob. */
export interface JobResult {
  status: number;
  headers: Readonly<Record<string, string>>;
  body: string | Uint8Array | { blob: string } | null;
}

export interface Ending {
  id: number;
  /** The attempt that ends: that of the latest `Start`, or 0 if there was none. */
  attempt: number;
  status: 'success' | 'failure' | 'cancelled';
  statusMessage: string;
  timeFinished: number;
  /** Milliseconds, and bytes. */
  cpuTime: number;
  peakMemoryUsage: number;
  featureOutputCount: number;
  /** JSON: the records through each port of each step, and the step that failed. */
  steps: string | null;
  /** The last lines of its log. */
  log?: readonly LogLine[];
  /** Kept only for a job with a ticket, and only for its `keep`. */
  result?: JobResult;
}

export interface Job extends Omit<NewJob, 'parameters' | 'payload' | 'blobs' | 'ticket' | 'locks'> {
  id: number;
  status: JobStatus;
  statusMessage: string;
  attempt: number;
  engineName: string | null;
  engineHost: string | null;
  timeStarted: number | null;
  timeFinished: number | null;
  cpuTime: number;
  peakMemoryUsage: number;
  featureOutputCount: number;
  lineCount: number;
  warningCount: number;
  errorCount: number;
}

export interface JobDetail
  extends Job,
    Pick<NewJob, 'parameters' | 'payload' | 'blobs' | 'locks'>,
    Pick<Ending, 'steps'> {}

/** A small durable value, such as what a workspace remembers. A null value removes it. */
export interface Entry {
  space: string;
  key: string;
  value: string | null;
  expiresAt?: number;
}

/** Takes hold whole or not at all. Changes that arrive together share a transaction, and take hold in their order. */
export interface Change {
  /** If the job has ended already, or been started again since this attempt, nothing of the change takes hold. */
  end?: Ending;
  add?: readonly NewJob[];
  entries?: readonly Entry[];
}

export interface JobQuery {
  status?: readonly JobStatus[];
  repository?: string;
  workspace?: string;
  queue?: string;
  engineName?: string;
  sourceType?: SourceType;
  sourceID?: string;
  /** `timeQueued` is the order of ids. Jobs without the time come last. */
  sort: { by: 'timeQueued' | 'timeStarted' | 'timeFinished'; descending: boolean };
  limit: number;
  offset: number;
}

/** Sums over the ended jobs of one workspace that the history holds. */
export interface WorkspaceTotals {
  repository: string;
  workspace: string;
  runs: number;
  failures: number;
  cpuTime: number;
  elapsedTime: number;
  peakMemoryUsage: number;
}

export interface StoredRevision {
  id: string;
  appliedAt: number;
  /** `version` is the hash of `bytes`. A file that is too large to hold has only its place on disk. */
  files: { path: string; version: string; location: string; size: number; bytes: Uint8Array | undefined }[];
}

export interface Store {
  readonly blobs: Blobs;

  /** Resolves once the change is on disk: with the ids of `add`, which only ever rise, or `undefined` if `end` was stale. */
  commit(change: Change): Promise<number[] | undefined>;
  /** These three join the next transaction, in order with changes. Nobody waits for them. */
  started(start: Start): void;
  requeued(id: number, strikes: number, isSuspect?: boolean): void;
  log(id: number, lines: readonly LogLine[]): void;

  /** The jobs that have not ended, oldest first. */
  pending(after: number, limit: number): Promise<PendingJob[]>;
  jobs(query: JobQuery): Promise<{ items: Job[]; totalCount: number }>;
  job(id: number): Promise<JobDetail | undefined>;
  /** The jobs of one run of an automation, oldest first. */
  jobsOfRun(run: string, after: number, limit: number): Promise<Job[]>;
  /** `offset` counts lines from 0. */
  jobLog(id: number, offset: number, limit: number): Promise<LogLine[]>;
  /** `undefined` once its result has expired. */
  ticket(id: string): Promise<{ owner: string | null; job: Job; result: JobResult | undefined } | undefined>;
  totals(): Promise<WorkspaceTotals[]>;

  entry(space: string, key: string): Promise<string | undefined>;
  entries(space: string): Promise<Map<string, string>>;

  /** Stores each file's content once, and makes this the latest revision. */
  saveRevision(revision: StoredRevision): Promise<void>;
  /** With no id, the latest. */
  revision(id?: string): Promise<StoredRevision | undefined>;

  /**
   * Removes jobs that ended before `before` with their logs and blobs, what has expired, and the revisions that no
   * job needs but the latest; then gives the space back. It works in short steps, between other calls.
   */
  tidy(before: number): Promise<void>;
  close(): Promise<void>;
}

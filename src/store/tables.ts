import type { Generated } from 'kysely';
import type { JobStatus, SourceType, WorkspaceTotals } from './store.ts';

/** What the jobs of one cohort have in common. */
export interface Traits {
  repository: string;
  workspace: string;
  queue: string;
  sourceType: SourceType;
  sourceID: string | null;
  status: JobStatus;
  engineName: string | null;
}

/** The columns of a job that change as it runs. */
export interface Progress {
  attempt: number;
  strikes: number;
  /** 1 or 0. */
  suspect: number;
  engineHost: string | null;
  statusMessage: string;
  timeStarted: number | null;
  timeFinished: number | null;
  cpuTime: number;
  peakMemoryUsage: number;
  featureOutputCount: number;
  steps: string | null;
}

export interface LogCounts {
  lineCount: number;
  warningCount: number;
  errorCount: number;
}

export interface JobRow {
  id: number;
  cohort: number;
  revision: string;
  description: string;
  user: string | null;
  timeQueued: number;
  run: string | null;
  /** How long its result is kept, if it has a ticket. */
  keep: number | null;
  /** JSON: its deadlines and its parent. */
  terms: string | null;
}

type Defaulted<Columns> = { [Name in keyof Columns]: Generated<Columns[Name]> };

export interface Tables {
  format: { version: number };
  /** One row. Locking it puts the transactions that write jobs in order. */
  counters: { lastJob: number; lastCohort: number };
  cohorts: Traits & { id: number; key: string };
  blocks: {
    id: number;
    firstFinished: number | null;
    cohorts: Uint8Array;
    timeFinished: Uint8Array;
    timeStarted: Uint8Array;
  };
  totals: WorkspaceTotals;
  /** How many jobs name each revision. */
  uses: { revision: string; jobs: number };
  jobs: JobRow & Defaulted<Progress & LogCounts>;
  /** Apart from `jobs`, so that a large payload is written once. `needs` is JSON: its blobs and locks. */
  inputs: { job: number; parameters: string; payload: string | null; needs: string | null };
  /** The lines that were logged together, as JSON. `line` is the number of the first. */
  logs: { job: number; line: number; lines: string };
  /** `result` is JSON, but a body of bytes is in `bytes`. */
  tickets: {
    job: number;
    id: string;
    owner: string | null;
    expiresAt: number | null;
    result: string | null;
    bytes: Uint8Array | null;
  };
  blobs: { job: number; role: 'input' | 'result'; name: string };
  entries: { space: string; key: string; value: string; expiresAt: number | null };
  /** `replacedAt` is null for the latest. */
  revisions: { id: string; appliedAt: number; replacedAt: number | null };
  files: { revision: string; position: number; path: string; version: string; location: string; size: number };
  contents: { version: string; bytes: Uint8Array };
}

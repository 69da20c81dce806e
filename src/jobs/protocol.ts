import type { Ending, LogLine, PendingJob } from '../store/store.ts';
import type { DataError } from '../values/data-error.ts';
import type { Interruption, Report } from './job.ts';

// What crosses between the server and an engine, by structured clone.

export type Refusal = Pick<DataError, 'message' | 'disclosure'> & { code: DataError['code'] | undefined };

export type ToEngine =
  | { type: 'hello'; greeting: unknown; parent: number; memory: number | undefined }
  | { type: 'jobs'; jobs: PendingJob[]; logLimit: number }
  | { type: 'interrupt'; id: number; why: Interruption }
  | { type: 'answer'; number: number; answer?: unknown; refusal?: Refusal }
  | { type: 'exit' };

export interface Finished extends Pick<Ending, 'id' | 'cpuTime' | 'peakMemoryUsage'> {
  report: Report;
  /** The lines that have not been sent yet. */
  log: LogLine[];
  /** The size of its whole log. */
  logged: number;
}

export interface News {
  type: 'news';
  logs: { id: number; lines: LogLine[] }[];
  finished: Finished[];
}

export type FromEngine = { type: 'ready' } | { type: 'question'; number: number; question: unknown } | News;

/** An engine's last words on standard error when it passes its cap. V8's own end the same way. */
export const OUT_OF_MEMORY = 'out of memory';

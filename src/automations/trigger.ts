import type * as z from 'zod';
import type { Security } from '../access/spec.ts';
import type { Names } from '../expression/scope.ts';
import type { Log } from '../pipeline/services.ts';
import type { Cursor } from '../source/cursor.ts';
import type { Entry, JobStatus, NewJob } from '../store/store.ts';
import type { Row } from '../values/value.ts';
import type { Workspace, Surroundings as WorkspaceSurroundings } from '../workspaces/link.ts';
import type { Clock } from './clock.ts';

/** What the rest of the project answers while an automation is linked. A look-up that fails is reported at the cursor. */
export interface Surroundings extends WorkspaceSurroundings {
  /** `undefined` if it is too broken to say what it emits. */
  linked(name: string): Workspace | undefined;
  secretVars: readonly string[];
  queue(at: Cursor): void;
  rule(at: Cursor): void;
}

export type Note = Pick<Entry, 'key' | 'value'>;
export type RunStatus = 'running' | 'success' | 'failure';

/** What a trigger has while it watches. */
export interface Watch {
  clock: Clock;
  log: Log;
  signal: AbortSignal;
  /** When it was added, edited or started again, if that is known. Otherwise 0. */
  since: number;
  /** Where a folder of the project is on disk. */
  locate(path: string): string;
  /** Its notes, which outlast the process. */
  recall(): Promise<Map<string, string>>;
  note(notes: readonly Note[]): Promise<void>;
  /** Begins a run and resolves with its id. The notes commit with its first jobs. */
  fire(message: Row, notes: (run: string) => readonly Note[]): Promise<string>;
  /** Whether a run that it began is still going. */
  isBusy(): boolean;
  statusOf(run: string): Promise<RunStatus | undefined>;
}

export interface Hook {
  security: Security;
  connection: string | undefined;
  /** What tells a repeated delivery from a new one, if the trigger says. */
  identify: ((message: Row) => string) | undefined;
}

/** A trigger with its options settled. */
export interface Source {
  /** The message of a firing by hand, from the fields that were given. */
  complete(given: Row, now: number): Row;
  /** Runs until the signal aborts. If it rejects, it is called again, so it keeps what matters in its notes. */
  watch?(watch: Watch): Promise<void>;
  upcoming?(now: number, count: number): number[];
  hook?: Hook;
  follows?(job: NewJob, status: JobStatus): boolean;
}

export interface TriggerKind<Spec extends z.ZodType = z.ZodType> {
  name: string;
  summary: string;
  options: Spec;
  /** The fields of its message. */
  message: Names | 'any';
  /** `id` is `<automation>/<trigger>`. */
  link(options: z.output<Spec>, at: Cursor, around: Surroundings, id: string): Source | undefined;
}

export function defineTrigger<Spec extends z.ZodType>(kind: TriggerKind<Spec>): TriggerKind {
  return kind;
}

import type { ErrorCode } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';

/** A user's module, bundled with all that it imports. */
export interface Bundle {
  path: string;
  code: string;
  /** A hash of the code. */
  version: string;
}

/** What a script made of one record: JSON of a list of records, or why it refused. */
export type ScriptResult = { json: string } | { code: ErrorCode; message: string };

/** What a script is given beside each record. */
export type ScriptScope = { params: Row; vars: Row; state: Row; job: Row };

/** A process that one step of one run has to itself. */
export interface ScriptSession {
  /** One result for each record. Rejects if the process dies, as it does when the signal fires. */
  run(rows: readonly Row[], scope: ScriptScope): Promise<ScriptResult[]>;
  release(): void;
}

export type Scripts = (
  bundle: Bundle,
  signal: AbortSignal,
  log: (level: 'info' | 'warn' | 'error', message: string) => void,
) => ScriptSession;

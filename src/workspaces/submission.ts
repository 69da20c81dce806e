import type { Input } from '../pipeline/run.ts';
import type { Uploads } from '../pipeline/uploads.ts';
import type { Row } from '../values/value.ts';

/** A request to run a workspace as a job. Times are in milliseconds. */
export interface Submission {
  workspace: string;
  /** Already bound to the workspace's parameters. */
  params: Row;
  input?: Input | undefined;
  /** The files that `params` name. They are copied into the store. */
  uploads?: Uploads | undefined;
  /** Default: the queue of the workspace's repository. */
  queue?: string | undefined;
  source:
    | { type: 'fmeflow' }
    | { type: 'dataVirtualization'; namespace: string; endpoint: string; format: string | undefined };
  user: string | null;
  /** From now until its end, the time in the queue included. */
  timeout?: number | undefined;
  maxRuntime?: number | undefined;
  maxTimeInQueue?: number | undefined;
  ticket?: { id: string; owner: string | null; keep: number };
}

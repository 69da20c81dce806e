import type { Connection, ConnectionKind } from '../connections/connection.ts';
import type { Limits } from '../values/limits.ts';
import type { Row } from '../values/value.ts';
import type { Files } from './files.ts';
import type { Graph } from './graph.ts';
import type { Signature } from './parameters.ts';
import type { Scripts } from './scripts.ts';

export interface Log {
  write(level: 'info' | 'warn' | 'error', message: string, fields?: Row): void;
}

/** A linked workspace, as far as running it goes. */
export interface Runnable extends Signature {
  graph: Graph;
  /** The first values of what it remembers. */
  state: Row | undefined;
  /** The connection on which its `sql` steps commit together, before it answers. */
  transaction: string | undefined;
}

/** What a run is given. It belongs to one revision, so a run ends on the revision that it began on. */
export interface Services {
  files: Files;
  log: Log;
  scripts: Scripts;
  clock: () => number;
  limits: Limits;
  vars: Row;
  server: { url: string };
  workspace(name: string): Runnable | undefined;
  /** Throws a `DataError` if there is no such connection of these kinds, or its secret is missing. */
  connect<Live extends Connection>(
    name: string,
    kinds: readonly ConnectionKind<Live>[],
  ): { connection: Live; release(): void };
}

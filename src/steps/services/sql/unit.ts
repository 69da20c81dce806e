import type { Lease } from '../../../connections/pool.ts';
import type { Database, SqlLine } from '../../../connections/sql/database.ts';

/** The use of a line for work that takes effect whole or not at all. One of `keep` and `undo` ends it. */
export interface Unit {
  lease: Lease<SqlLine>;
  /** If it fails, `undo` must follow. */
  keep(): Promise<void>;
  /** Never fails. */
  undo(): Promise<void>;
}

export function command(lease: Lease<SqlLine>, text: string, signal?: AbortSignal): Promise<void> {
  return lease.use((line) => line.command(text), signal);
}

/** For one statement outside a transaction, which the database makes atomic by itself. */
export async function loneStatement(database: Database, signal: AbortSignal): Promise<Unit> {
  const lease = await database.acquire(signal);
  const release = async () => lease.release();
  return { lease, keep: release, undo: release };
}

/** A commit is not aborted with the run, since nobody would know whether it had happened. */
export async function transactionOn(database: Database, signal: AbortSignal): Promise<Unit> {
  const lease = await database.acquire(signal);
  try {
    await command(lease, database.begin, signal);
  } catch (error) {
    lease.release();
    throw error;
  }
  return {
    lease,
    keep: () => command(lease, 'commit').then(lease.release),
    undo: () => command(lease, 'rollback').then(lease.release, lease.destroy),
  };
}

/** If going back fails, the database has dropped the whole transaction. Losing the line makes its commit fail too. */
export async function savepointOn(lease: Lease<SqlLine>, name: string, signal: AbortSignal): Promise<Unit> {
  await command(lease, `savepoint ${name}`, signal);
  const release = () => command(lease, `release savepoint ${name}`, signal);
  return {
    lease,
    keep: release,
    undo: () => command(lease, `rollback to savepoint ${name}`, signal).then(release).catch(lease.destroy),
  };
}

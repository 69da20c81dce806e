import type { Database, Transaction } from './database.ts';
import { readEntries, readEntry } from './entries.ts';
import { readPage } from './history.ts';
import { readJob, readPending, readRun } from './job-reads.ts';
import { readLog } from './logs.ts';
import { migrate } from './migrations.ts';
import * as removals from './removals.ts';
import { readRevision, writeRevision } from './revisions.ts';
import { readTotals } from './tallies.ts';
import { readTicket } from './tickets.ts';
import { applyWrites } from './writes.ts';

/** All that the store asks of a database. Arguments and results are plain data, so they can cross between threads. */
export function operationsOn(database: Database) {
  function within(kind: 'read' | 'write') {
    return <Args extends unknown[], Result>(work: (tx: Transaction, ...args: Args) => Promise<Result>) =>
      (...args: Args) =>
        database.transaction(kind, (tx) => work(tx, ...args));
  }
  const [read, write] = [within('read'), within('write')];

  return {
    migrate: () => migrate(database),
    write: write(applyWrites),
    pending: read(readPending),
    jobs: read(readPage),
    job: read(readJob),
    jobsOfRun: read(readRun),
    jobLog: read(readLog),
    ticket: read(readTicket),
    totals: read(readTotals),
    entry: read(readEntry),
    entries: read(readEntries),
    saveRevision: write(writeRevision),
    revision: read(readRevision),
    unnamedBlobs: read(removals.unnamedBlobs),
    oldRanges: read(removals.oldRanges),
    removeOldJobs: write(removals.removeOldJobs),
    removeExpiredTickets: write(removals.removeExpiredTickets),
    removeExpiredEntries: write(removals.removeExpiredEntries),
    removeUnusedRevision: write(removals.removeUnusedRevision),
    removeUnusedCohorts: write(removals.removeUnusedCohorts),
    reclaim: () => database.reclaim(),
    close: () => database.close(),
  };
}

export type Operations = ReturnType<typeof operationsOn>;

export type Call = <Name extends keyof Operations>(
  name: Name,
  ...args: Parameters<Operations[Name]>
) => Promise<Awaited<ReturnType<Operations[Name]>>>;

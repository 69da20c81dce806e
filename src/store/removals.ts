import { leaveCohorts } from './cohorts.ts';
import type { Transaction } from './database.ts';

// Each of these is one short step of tidying.

const rowsInStep = 500;
const logLinesInStep = 100_000;

/** `blobs` are those that no job names any more. */
export interface Removal {
  more: boolean;
  blobs: string[];
}

export async function unnamedBlobs({ db }: Transaction, names: readonly string[]): Promise<string[]> {
  const unnamed: string[] = [];
  for (const name of new Set(names)) {
    const user = await db.selectFrom('blobs').select('job').where('name', '=', name).limit(1).executeTakeFirst();
    if (!user) unnamed.push(name);
  }
  return unnamed;
}

async function releaseBlobs(tx: Transaction, jobs: number[], roles: ('input' | 'result')[]): Promise<string[]> {
  const blobs = tx.db.deleteFrom('blobs').where('job', 'in', jobs).where('role', 'in', roles);
  const names = (await blobs.returning('name').execute()).map((blob) => blob.name);
  return unnamedBlobs(tx, names);
}

export async function removeExpiredTickets(tx: Transaction, now: number): Promise<Removal> {
  const expired = tx.db.selectFrom('tickets').select('job').where('expiresAt', '<=', now).limit(rowsInStep);
  const removed = await tx.db.deleteFrom('tickets').where('job', 'in', expired).returning('job').execute();
  const jobs = removed.map((ticket) => ticket.job);
  return { more: jobs.length === rowsInStep, blobs: jobs.length > 0 ? await releaseBlobs(tx, jobs, ['result']) : [] };
}

/** Resolves with whether there may be more. */
export async function removeExpiredEntries({ db }: Transaction, now: number): Promise<boolean> {
  const expired = db.selectFrom('entries').select(['space', 'key']).where('expiresAt', '<=', now).limit(rowsInStep);
  const { numDeletedRows } = await db
    .deleteFrom('entries')
    .where((eb) => eb(eb.refTuple('space', 'key'), 'in', expired.$asTuple('space', 'key')))
    .executeTakeFirst();
  return numDeletedRows > 0;
}

/** The ranges of ids, in rising order of their starts, that hold every job that ended before `before`. */
export function oldRanges({ db }: Transaction, before: number): Promise<{ first: number; last: number }[]> {
  return db
    .selectFrom('cohorts')
    .select(({ fn }) => [fn.min('firstId').as('first'), fn.max('lastId').as('last')])
    .where('firstFinished', '<', before)
    .groupBy('queuedEra')
    .orderBy('queuedEra')
    .execute();
}

/** Looks at some jobs from the id `first` on, and says which id is `next`. A job stays while its result does. */
export async function removeOldJobs(
  tx: Transaction,
  first: number,
  before: number,
): Promise<{ next: number; blobs: string[] }> {
  const rows = await tx.db
    .selectFrom('jobs')
    .leftJoin('tickets', 'tickets.job', 'jobs.id')
    .select(['jobs.id', 'cohort', 'timeStarted', 'timeFinished', 'cpuTime', 'peakMemoryUsage', 'lineCount'])
    .select('tickets.job as ticket')
    .where('jobs.id', '>=', first)
    .orderBy('jobs.id')
    .limit(rowsInStep)
    .execute();
  const old: typeof rows = [];
  let next = Infinity;
  let lines = 0;
  for (const row of rows) {
    next = row.id + 1;
    if (row.timeFinished === null || row.timeFinished >= before || row.ticket !== null) continue;
    old.push(row);
    lines += row.lineCount;
    if (lines >= logLinesInStep) break;
  }
  if (old.length === 0) return { next, blobs: [] };

  const ids = old.map((job) => job.id);
  await leaveCohorts(tx, old);
  await tx.db.deleteFrom('jobs').where('id', 'in', ids).execute();
  await tx.db.deleteFrom('inputs').where('job', 'in', ids).execute();
  await tx.db.deleteFrom('logs').where('job', 'in', ids).execute();
  return { next, blobs: await releaseBlobs(tx, ids, ['input', 'result']) };
}

/** Removes one revision that was replaced before `before` and that no job names. Resolves with whether there was one. */
export async function removeUnusedRevision({ db }: Transaction, before: number): Promise<boolean> {
  const unused = await db
    .selectFrom('revisions')
    .select('id')
    .where('replacedAt', '<', before)
    .where('id', 'not in', db.selectFrom('cohorts').select('revision'))
    .limit(1)
    .executeTakeFirst();
  if (!unused) return false;
  const others = db.selectFrom('files').select('revision').where('revision', '!=', unused.id);
  await db
    .deleteFrom('contents')
    .where('version', 'in', db.selectFrom('files').select('version').where('revision', '=', unused.id))
    .where((eb) => eb.not(eb.exists(others.where('files.version', '=', eb.ref('contents.version')))))
    .execute();
  await db.deleteFrom('files').where('revision', '=', unused.id).execute();
  await db.deleteFrom('revisions').where('id', '=', unused.id).execute();
  return true;
}

import { clearSlots, jobsInBlock } from './blocks.ts';
import type { Transaction } from './database.ts';
import { tallyEnds, tallyRevisions } from './tallies.ts';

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
export async function oldRanges({ db }: Transaction, before: number): Promise<{ first: number; last: number }[]> {
  const blocks = await db.selectFrom('blocks').select('id').where('firstFinished', '<', before).orderBy('id').execute();
  return blocks.map(({ id }) => ({ first: id * jobsInBlock, last: (id + 1) * jobsInBlock - 1 }));
}

/** Looks at some jobs from the id `first` on, and says which id is `next`. A job stays while its result does. */
export async function removeOldJobs(
  tx: Transaction,
  first: number,
  before: number,
): Promise<{ next: number; blobs: string[] }> {
  const rows = await tx.db
    .selectFrom('jobs')
    .innerJoin('cohorts', 'cohorts.id', 'jobs.cohort')
    .leftJoin('tickets', 'tickets.job', 'jobs.id')
    .select(['jobs.id', 'revision', 'timeStarted', 'timeFinished', 'cpuTime', 'peakMemoryUsage', 'lineCount'])
    .select(['repository', 'workspace', 'status', 'tickets.job as ticket'])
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
  await clearSlots(tx, ids);
  await tallyEnds(
    tx,
    old.map((job) => ({ ...job, traits: job })),
    -1,
  );
  await tallyRevisions(tx, old, -1);
  await tx.db.deleteFrom('jobs').where('id', 'in', ids).execute();
  await tx.db.deleteFrom('inputs').where('job', 'in', ids).execute();
  await tx.db.deleteFrom('logs').where('job', 'in', ids).execute();
  return { next, blobs: await releaseBlobs(tx, ids, ['input', 'result']) };
}

/** A workspace's cohorts stay for as long as any of its jobs does, since its next jobs will want them again. */
export async function removeUnusedCohorts({ db }: Transaction): Promise<void> {
  const ended = db.selectFrom('totals').select('runs');
  await db
    .deleteFrom('cohorts')
    .where((eb) =>
      eb.not(
        eb.exists(
          ended
            .where('totals.repository', '=', eb.ref('cohorts.repository'))
            .where('totals.workspace', '=', eb.ref('cohorts.workspace')),
        ),
      ),
    )
    .where('id', 'not in', db.selectFrom('jobs').select('cohort').where('timeFinished', 'is', null))
    .execute();
}

/** Removes one revision that was replaced before `before` and that no job names. Resolves with whether there was one. */
export async function removeUnusedRevision({ db }: Transaction, before: number): Promise<boolean> {
  const unused = await db
    .selectFrom('revisions')
    .select('id')
    .where('replacedAt', '<', before)
    .where('id', 'not in', db.selectFrom('uses').select('revision'))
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

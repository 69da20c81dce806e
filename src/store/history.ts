import { sql } from 'kysely';
import type { Transaction } from './database.ts';
import { jobsById } from './job-reads.ts';
import { type Place, spansOfPage } from './spans.ts';
import type { Job, JobQuery, WorkspaceTotals } from './store.ts';

const filters = ['repository', 'workspace', 'queue', 'engineName', 'sourceType', 'sourceID'] as const;

const orders = {
  timeQueued: { time: 'id', era: 'queuedEra', first: 'firstId', last: 'lastId' },
  timeStarted: { time: 'timeStarted', era: 'startedEra', first: 'firstStarted', last: 'lastStarted' },
  timeFinished: { time: 'timeFinished', era: 'finishedEra', first: 'firstFinished', last: 'lastFinished' },
} as const;

function matching(db: Transaction['db'], query: JobQuery) {
  let cohorts = db.selectFrom('cohorts');
  if (query.status?.length) cohorts = cohorts.where('status', 'in', query.status);
  for (const name of filters) {
    const value = query[name];
    if (value !== undefined) cohorts = cohorts.where(name, '=', value);
  }
  return cohorts;
}

export async function readPage(tx: Transaction, query: JobQuery): Promise<{ items: Job[]; totalCount: number }> {
  const { by, descending } = query.sort;
  const order = orders[by];
  const cohorts = matching(tx.db, query);
  // Jobs without the time are in the order of their ids, so they are split by the era of those, under negative numbers.
  const era = sql<number>`coalesce(${sql.ref(order.era)}, -1 - ${sql.ref('queuedEra')})`;

  const eras = await cohorts
    .select(({ fn }) => [
      era.as('era'),
      fn.sum<number>('jobs').as('count'),
      fn.min(order.first).as('firstTime'),
      fn.max(order.last).as('lastTime'),
      fn.min('firstId').as('firstId'),
      fn.max('lastId').as('lastId'),
    ])
    .groupBy(era)
    .execute();
  const sign = descending ? -1 : 1;
  const place = (time: number | null, id: number): Place => [time === null ? Infinity : sign * time, sign * id];
  const spans = eras.map((row) => {
    const [low, high] = [place(row.firstTime, row.firstId), place(row.lastTime, row.lastId)];
    return { era: row.era, count: row.count, first: descending ? high : low, last: descending ? low : high };
  });
  const totalCount = spans.reduce((sum, span) => sum + span.count, 0);

  const { near, offset } = spansOfPage(spans, query.offset, query.limit);
  if (near.length === 0 || query.limit === 0) return { items: [], totalCount };
  const direction = descending ? 'desc' : 'asc';
  const nearEras = near.map((span) => span.era);
  const page = await tx.db
    .selectFrom('jobs')
    .select('id')
    .where('cohort', 'in', cohorts.select('cohorts.id').where(era, 'in', nearEras))
    // The plus keeps the planner from walking the whole table for the sake of its order.
    .orderBy(sql`+${sql.ref(order.time)}`, (item) => item[direction]().nullsLast())
    .orderBy('id', direction)
    .limit(query.limit)
    .offset(offset)
    .execute();
  const ids = page.map((job) => job.id);
  return { items: await jobsById(tx, ids), totalCount };
}

export function readTotals({ db }: Transaction): Promise<WorkspaceTotals[]> {
  return db
    .selectFrom('cohorts')
    .select(({ fn }) => [
      'repository',
      'workspace',
      fn.sum<number>('jobs').as('runs'),
      fn.sum<number>(sql`case when status = 'failure' then jobs else 0 end`).as('failures'),
      fn.sum<number>('cpuTime').as('cpuTime'),
      fn.sum<number>('elapsedTime').as('elapsedTime'),
      fn.sum<number>('peakMemoryUsage').as('peakMemoryUsage'),
    ])
    .where('finishedEra', 'is not', null)
    .groupBy(['repository', 'workspace'])
    .orderBy('repository')
    .orderBy('workspace')
    .execute();
}

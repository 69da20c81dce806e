import { type ExpressionBuilder, sql } from 'kysely';
import { pick, statement, type Transaction } from './database.ts';
import type { Progress, Tables, Tally, Traits } from './tables.ts';

// A cohort is the jobs that agree in all that the history can be filtered by, and were queued, started and finished in
// the same eras. Its row counts them and bounds their ids and times, so a query reads cohorts, which are few, and
// then only the jobs near its page. An era is a fixed number of events, so it is as short as the server is busy.

/** A job has three events: it is added, started and ended. */
export const eventsInEra = 24_576;

const traitNames = [
  'queuedEra',
  'startedEra',
  'finishedEra',
  'status',
  'repository',
  'workspace',
  'queue',
  'sourceType',
  'sourceID',
  'revision',
  'engineName',
  'engineHost',
] as const;
const sumNames = ['jobs', 'cpuTime', 'elapsedTime', 'peakMemoryUsage'] as const;
const boundNames = ['firstId', 'lastId', 'firstStarted', 'lastStarted', 'firstFinished', 'lastFinished'] as const;

type Sums = Pick<Tally, (typeof sumNames)[number]>;
export type Member = { id: number } & Pick<Progress, 'timeStarted' | 'timeFinished' | 'cpuTime' | 'peakMemoryUsage'>;

function sumsOf(members: readonly Member[]): Sums {
  const sums = { jobs: members.length, cpuTime: 0, elapsedTime: 0, peakMemoryUsage: 0 };
  for (const { timeStarted, timeFinished, cpuTime, peakMemoryUsage } of members) {
    sums.cpuTime += cpuTime;
    sums.peakMemoryUsage += peakMemoryUsage;
    if (timeStarted !== null && timeFinished !== null) sums.elapsedTime += timeFinished - timeStarted;
  }
  return sums;
}

/** Within a cohort, a time is null for all or for none. */
function extreme(members: readonly Member[], of: keyof Member, better: typeof Math.min): number | null {
  let best: number | null = null;
  for (const { [of]: value } of members) if (value !== null) best = better(best ?? value, value);
  return best;
}

function widened(name: (typeof boundNames)[number]) {
  const [held, added] = [sql.ref(`cohorts.${name}`), sql.ref(`excluded.${name}`)];
  return sql`case when ${added} ${sql.raw(name.startsWith('first') ? '<' : '>')} ${held} then ${added} else ${held} end`;
}

const upsert = statement<Tables['cohorts']>()((db, cohort) =>
  db
    .insertInto('cohorts')
    .values(pick(cohort, ['id', 'key', ...traitNames, ...sumNames, ...boundNames]))
    .onConflict((conflict) =>
      conflict.column('key').doUpdateSet({
        ...Object.fromEntries(
          sumNames.map((name) => [name, sql`${sql.ref(`cohorts.${name}`)} + ${sql.ref(`excluded.${name}`)}`]),
        ),
        ...Object.fromEntries(boundNames.map((name) => [name, widened(name)])),
      }),
    )
    .returning('id'),
);

const subtract = statement<Sums & { id: number }>()((db, change) =>
  db
    .updateTable('cohorts')
    .set((eb: ExpressionBuilder<Tables, 'cohorts'>) =>
      Object.fromEntries(sumNames.map((name) => [name, eb(name, '-', change[name])])),
    )
    .where('id', '=', change.id),
);

const dropIfEmpty = statement<{ id: number }>()((db, { id }) =>
  db.deleteFrom('cohorts').where('id', '=', id).where('jobs', '=', 0),
);

export const selectTraits = statement<{ id: number }>()((db, { id }) =>
  db.selectFrom('cohorts').select(traitNames).where('id', '=', id),
);

function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Neighbours mostly have the same traits, and comparing them is cheaper than spelling them out. */
function keyMaker(): (member: { traits: Traits }) => string {
  let last: Traits | undefined;
  let key = '';
  return ({ traits }) => {
    if (!traitNames.every((name) => traits[name] === last?.[name])) {
      key = JSON.stringify(traitNames.map((name) => traits[name]));
    }
    last = traits;
    return key;
  };
}

/** Counts jobs into the cohorts of their traits, and sets each job's `cohort`. */
export async function joinCohorts(
  tx: Transaction,
  joining: readonly (Member & { cohort: number; traits: Traits })[],
  nextId: () => number,
): Promise<void> {
  for (const [key, members] of groupBy(joining, keyMaker())) {
    const id = nextId();
    const [cohort] = await upsert(tx, {
      id,
      key,
      firstId: extreme(members, 'id', Math.min) ?? 0,
      lastId: extreme(members, 'id', Math.max) ?? 0,
      firstStarted: extreme(members, 'timeStarted', Math.min),
      lastStarted: extreme(members, 'timeStarted', Math.max),
      firstFinished: extreme(members, 'timeFinished', Math.min),
      lastFinished: extreme(members, 'timeFinished', Math.max),
      ...members[0].traits,
      ...sumsOf(members),
    });
    for (const member of members) member.cohort = cohort?.id ?? id;
  }
}

export async function leaveCohorts(tx: Transaction, leaving: readonly (Member & { cohort: number })[]): Promise<void> {
  for (const [id, members] of groupBy(leaving, (member) => member.cohort)) {
    await subtract(tx, { id, ...sumsOf(members) });
    await dropIfEmpty(tx, { id });
  }
}

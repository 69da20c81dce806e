import { sql } from 'kysely';
import { pick, statement, type Transaction } from './database.ts';
import type { WorkspaceTotals } from './store.ts';
import type { Progress, Tables, Traits } from './tables.ts';

// Sums over the jobs in the history. Jobs are counted in with the sign 1, and out with -1.

type Sign = 1 | -1;
type EndedJob = Pick<Progress, 'timeStarted' | 'timeFinished' | 'cpuTime' | 'peakMemoryUsage'> & {
  traits: Pick<Traits, 'repository' | 'workspace' | 'status'>;
};

const sumNames = ['runs', 'failures', 'cpuTime', 'elapsedTime', 'peakMemoryUsage'] as const;

const plusExcluded = (table: string, name: string) =>
  sql<number>`${sql.ref(`${table}.${name}`)} + ${sql.ref(`excluded.${name}`)}`;

const addTotals = statement<WorkspaceTotals>()((db, totals) =>
  db
    .insertInto('totals')
    .values(pick(totals, ['repository', 'workspace', ...sumNames]))
    .onConflict((conflict) =>
      conflict
        .columns(['repository', 'workspace'])
        .doUpdateSet(Object.fromEntries(sumNames.map((name) => [name, plusExcluded('totals', name)]))),
    ),
);
const addUses = statement<Tables['uses']>()((db, uses) =>
  db
    .insertInto('uses')
    .values(pick(uses, ['revision', 'jobs']))
    .onConflict((conflict) => conflict.column('revision').doUpdateSet({ jobs: plusExcluded('uses', 'jobs') })),
);

export async function tallyEnds(tx: Transaction, jobs: readonly EndedJob[], sign: Sign): Promise<void> {
  const changes = new Map<string, WorkspaceTotals>();
  for (const { traits, timeStarted, timeFinished, cpuTime, peakMemoryUsage } of jobs) {
    const { repository, workspace, status } = traits;
    const key = `${repository}\0${workspace}`;
    let sums = changes.get(key);
    if (!sums) {
      sums = { repository, workspace, runs: 0, failures: 0, cpuTime: 0, elapsedTime: 0, peakMemoryUsage: 0 };
      changes.set(key, sums);
    }
    sums.runs += sign;
    if (status === 'failure') sums.failures += sign;
    sums.cpuTime += sign * cpuTime;
    sums.peakMemoryUsage += sign * peakMemoryUsage;
    if (timeStarted !== null && timeFinished !== null) sums.elapsedTime += sign * (timeFinished - timeStarted);
  }
  for (const sums of changes.values()) await addTotals(tx, sums);
  if (sign < 0) await tx.db.deleteFrom('totals').where('runs', '=', 0).execute();
}

export async function tallyRevisions(
  tx: Transaction,
  jobs: readonly { revision: string }[],
  sign: Sign,
): Promise<void> {
  const changes = new Map<string, number>();
  for (const { revision } of jobs) changes.set(revision, (changes.get(revision) ?? 0) + sign);
  for (const [revision, count] of changes) await addUses(tx, { revision, jobs: count });
  if (sign < 0) await tx.db.deleteFrom('uses').where('jobs', '=', 0).execute();
}

export function readTotals({ db }: Transaction): Promise<WorkspaceTotals[]> {
  return db.selectFrom('totals').selectAll().orderBy('repository').orderBy('workspace').execute();
}

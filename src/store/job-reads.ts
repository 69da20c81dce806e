import { statement, type Transaction } from './database.ts';
import type { Job, JobDetail, NewJob, PendingJob } from './store.ts';

type Terms = Pick<NewJob, 'notBefore' | 'startBy' | 'endBy' | 'maxRuntime' | 'parent' | 'run'>;
type Needs = Pick<NewJob, 'blobs' | 'locks'>;

function submitted(db: Transaction['db']) {
  return db
    .selectFrom('jobs')
    .innerJoin('cohorts', 'cohorts.id', 'jobs.cohort')
    .select(['jobs.id', 'repository', 'workspace', 'queue', 'sourceType', 'sourceID', 'revision'])
    .select(['description', 'user', 'timeQueued', 'attempt', 'run', 'terms']);
}

function records(db: Transaction['db']) {
  return submitted(db)
    .select(['status', 'statusMessage', 'engineName', 'engineHost', 'timeStarted', 'timeFinished'])
    .select(['jobs.cpuTime', 'jobs.peakMemoryUsage', 'featureOutputCount', 'lineCount', 'warningCount', 'errorCount']);
}

function withTerms<Row extends { run: string | null; terms: string | null }>({ run, terms, ...row }: Row) {
  const all: Terms = terms === null ? {} : JSON.parse(terms);
  if (run !== null) all.run = run;
  return Object.assign(row, all);
}

function needsOf(json: string | null): Needs {
  return json === null ? {} : JSON.parse(json);
}

const selectRecord = statement<{ id: number }>()((db, { id }) => records(db).where('jobs.id', '=', id));

export async function jobsById(tx: Transaction, ids: readonly number[]): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const id of ids) jobs.push(...(await selectRecord(tx, { id })).map(withTerms));
  return jobs;
}

export async function readJob({ db }: Transaction, id: number): Promise<JobDetail | undefined> {
  const row = await records(db)
    .innerJoin('inputs', 'inputs.job', 'jobs.id')
    .select(['parameters', 'payload', 'needs', 'steps'])
    .where('jobs.id', '=', id)
    .executeTakeFirst();
  if (!row) return undefined;
  const { needs, ...job } = withTerms(row);
  return { ...job, ...needsOf(needs) };
}

export async function readRun({ db }: Transaction, run: string, after: number, limit: number): Promise<Job[]> {
  const jobs = records(db).where('run', '=', run).where('jobs.id', '>', after);
  return (await jobs.orderBy('jobs.id').limit(limit).execute()).map(withTerms);
}

export async function readPending({ db }: Transaction, after: number, limit: number): Promise<PendingJob[]> {
  const rows = await submitted(db)
    .innerJoin('inputs', 'inputs.job', 'jobs.id')
    .leftJoin('tickets', 'tickets.job', 'jobs.id')
    .select(['parameters', 'payload', 'needs', 'strikes', 'suspect', 'keep', 'tickets.id as ticket', 'owner'])
    .where('timeFinished', 'is', null)
    .where('jobs.id', '>', after)
    .orderBy('jobs.id')
    .limit(limit)
    .execute();
  return rows.map(({ needs, suspect, keep, ticket, owner, ...row }) => {
    const job: PendingJob = Object.assign(withTerms(row), needsOf(needs));
    if (suspect) job.isSuspect = true;
    if (ticket !== null && keep !== null) job.ticket = { id: ticket, owner, keep };
    return job;
  });
}

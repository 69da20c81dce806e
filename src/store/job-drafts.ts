import { eventsInEra, joinCohorts, leaveCohorts, type Member, selectTraits } from './cohorts.ts';
import { pick, statement, type Transaction } from './database.ts';
import type { NewJob } from './store.ts';
import type { JobRow, Progress, Tables, Traits } from './tables.ts';

/** A job as one transaction has changed it so far. However often it changes, its row is written once. */
export interface Draft extends Progress, Pick<JobRow, 'id' | 'cohort' | 'keep'> {
  traits: Traits;
}

const lockCounters = statement<object>()((db) =>
  db
    .updateTable('counters')
    .set((eb) => ({ events: eb.ref('events') }))
    .returningAll(),
);
const updateCounters = statement<Tables['counters']>()((db, counters) =>
  db.updateTable('counters').set(pick(counters, ['lastJob', 'lastCohort', 'events'])),
);
const selectPending = statement<{ id: number }>()((db, { id }) =>
  db
    .selectFrom('jobs')
    .select(['cohort', 'keep', 'attempt', 'strikes', 'timeStarted'])
    .where('id', '=', id)
    .where('timeFinished', 'is', null),
);
const insertJob = statement<JobRow>()((db, job) =>
  db
    .insertInto('jobs')
    .values(pick(job, ['id', 'cohort', 'description', 'user', 'timeQueued', 'run', 'keep', 'terms'])),
);
const updateJob = statement<Draft>()((db, job) =>
  db
    .updateTable('jobs')
    .set(pick(job, ['cohort', 'attempt', 'strikes', 'statusMessage', 'timeStarted', 'timeFinished']))
    .set(pick(job, ['cpuTime', 'peakMemoryUsage', 'featureOutputCount', 'steps']))
    .where('id', '=', job.id),
);

/** JSON for the fields that are set, which few jobs have. */
export function sparseJson(fields: Record<string, unknown>): string | null {
  for (const name in fields) if (fields[name] !== undefined) return JSON.stringify(fields);
  return null;
}

/** The jobs that one transaction adds or moves on. */
export class JobDrafts {
  readonly era: number;
  readonly #tx: Transaction;
  readonly #counters: Tables['counters'];
  readonly #arrivals: (JobRow & Member & { traits: Traits })[] = [];
  readonly #drafts = new Map<number, Draft>();
  readonly #leaving: (Member & { cohort: number })[] = [];
  readonly #traits = new Map<number, Traits | undefined>();

  static async begin(tx: Transaction): Promise<JobDrafts> {
    const [counters] = await lockCounters(tx, {});
    if (!counters) throw new Error('the store has lost its counters');
    return new JobDrafts(tx, counters);
  }

  private constructor(tx: Transaction, counters: Tables['counters']) {
    this.#tx = tx;
    this.#counters = counters;
    this.era = Math.floor(counters.events / eventsInEra);
  }

  /** Returns the job's id. */
  add(job: NewJob): number {
    const { notBefore, startBy, endBy, maxRuntime, parent } = job;
    const id = ++this.#counters.lastJob;
    this.#counters.events++;
    this.#arrivals.push({
      id,
      cohort: 0,
      description: job.description,
      user: job.user,
      timeQueued: job.timeQueued,
      run: job.run ?? null,
      keep: job.ticket?.keep ?? null,
      terms: sparseJson({ notBefore, startBy, endBy, maxRuntime, parent }),
      timeStarted: null,
      timeFinished: null,
      cpuTime: 0,
      peakMemoryUsage: 0,
      traits: {
        queuedEra: this.era,
        startedEra: null,
        finishedEra: null,
        status: 'queued',
        repository: job.repository,
        workspace: job.workspace,
        queue: job.queue,
        sourceType: job.sourceType,
        sourceID: job.sourceID,
        revision: job.revision,
        engineName: null,
        engineHost: null,
      },
    });
    return id;
  }

  /** The job to change, unless it is unknown or has ended. */
  async pending(id: number): Promise<Draft | undefined> {
    this.#counters.events++;
    const known = this.#drafts.get(id);
    if (known) return known.timeFinished === null ? known : undefined;

    const [row] = await selectPending(this.#tx, { id });
    if (!row) return undefined;
    const { cohort, timeStarted } = row;
    if (!this.#traits.has(cohort)) this.#traits.set(cohort, (await selectTraits(this.#tx, { id: cohort }))[0]);
    const traits = this.#traits.get(cohort);
    if (!traits) throw new Error(`the store has lost the cohort of job ${id}`);

    const draft: Draft = {
      id,
      cohort,
      keep: row.keep,
      attempt: row.attempt,
      strikes: row.strikes,
      statusMessage: '',
      timeStarted,
      timeFinished: null,
      cpuTime: 0,
      peakMemoryUsage: 0,
      featureOutputCount: 0,
      steps: null,
      traits: { ...traits },
    };
    this.#drafts.set(id, draft);
    this.#leaving.push({ id, cohort, timeStarted, timeFinished: null, cpuTime: 0, peakMemoryUsage: 0 });
    return draft;
  }

  async save(): Promise<void> {
    const tx = this.#tx;
    const drafts = [...this.#drafts.values()];
    await joinCohorts(tx, [...this.#arrivals, ...drafts], () => ++this.#counters.lastCohort);
    await leaveCohorts(tx, this.#leaving);
    for (const draft of drafts) await updateJob(tx, draft);
    for (const arrival of this.#arrivals) await insertJob(tx, arrival);
    await updateCounters(tx, this.#counters);
  }
}

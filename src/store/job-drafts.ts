import { type Slot, writeSlots } from './blocks.ts';
import { cohortFinder, selectTraits } from './cohorts.ts';
import { pick, statement, type Transaction } from './database.ts';
import type { NewJob } from './store.ts';
import type { JobRow, Progress, Tables, Traits } from './tables.ts';
import { tallyEnds, tallyRevisions } from './tallies.ts';

/** A job as one transaction has changed it so far. However often it changes, its row is written once. */
export interface Draft extends Progress, Pick<JobRow, 'id' | 'cohort' | 'keep'> {
  traits: Traits;
}

const lockCounters = statement<object>()((db) =>
  db
    .updateTable('counters')
    .set((eb) => ({ lastJob: eb.ref('lastJob') }))
    .returningAll(),
);
const updateCounters = statement<Tables['counters']>()((db, counters) =>
  db.updateTable('counters').set(pick(counters, ['lastJob', 'lastCohort'])),
);
const selectPending = statement<{ id: number }>()((db, { id }) =>
  db
    .selectFrom('jobs')
    .select(['cohort', 'keep', 'attempt', 'strikes', 'suspect', 'engineHost', 'timeStarted'])
    .where('id', '=', id)
    .where('timeFinished', 'is', null),
);
const insertJob = statement<JobRow>()((db, job) =>
  db
    .insertInto('jobs')
    .values(pick(job, ['id', 'cohort', 'revision', 'description', 'user', 'timeQueued', 'run', 'keep', 'terms'])),
);
const updateJob = statement<Draft>()((db, job) =>
  db
    .updateTable('jobs')
    .set(
      pick(job, [
        'cohort',
        'attempt',
        'strikes',
        'suspect',
        'engineHost',
        'statusMessage',
        'timeStarted',
        'timeFinished',
      ]),
    )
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
  readonly #tx: Transaction;
  readonly #counters: Tables['counters'];
  readonly #arrivals: (JobRow & Slot & { traits: Traits })[] = [];
  readonly #drafts = new Map<number, Draft>();
  readonly #traits = new Map<number, Traits | undefined>();

  static async begin(tx: Transaction): Promise<JobDrafts> {
    const [counters] = await lockCounters(tx, {});
    if (!counters) throw new Error('the store has lost its counters');
    return new JobDrafts(tx, counters);
  }

  private constructor(tx: Transaction, counters: Tables['counters']) {
    this.#tx = tx;
    this.#counters = counters;
  }

  /** Returns the job's id. */
  add(job: NewJob): number {
    const { notBefore, startBy, endBy, maxRuntime, parent } = job;
    const id = ++this.#counters.lastJob;
    this.#arrivals.push({
      id,
      cohort: 0,
      revision: job.revision,
      description: job.description,
      user: job.user,
      timeQueued: job.timeQueued,
      run: job.run ?? null,
      keep: job.ticket?.keep ?? null,
      terms: sparseJson({ notBefore, startBy, endBy, maxRuntime, parent }),
      timeStarted: null,
      timeFinished: null,
      traits: {
        status: 'queued',
        repository: job.repository,
        workspace: job.workspace,
        queue: job.queue,
        sourceType: job.sourceType,
        sourceID: job.sourceID,
        engineName: null,
      },
    });
    return id;
  }

  /** The job to change, unless it is unknown or has ended. */
  async pending(id: number): Promise<Draft | undefined> {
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
      suspect: row.suspect,
      engineHost: row.engineHost,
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
    return draft;
  }

  async save(): Promise<void> {
    const tx = this.#tx;
    const drafts = [...this.#drafts.values()];
    const all = [...this.#arrivals, ...drafts];
    const cohortOf = cohortFinder(tx, () => ++this.#counters.lastCohort);
    for (const job of all) job.cohort = await cohortOf(job.traits);
    await writeSlots(tx, all);
    await tallyRevisions(tx, this.#arrivals, 1);
    await tallyEnds(
      tx,
      drafts.filter((draft) => draft.timeFinished !== null),
      1,
    );
    for (const draft of drafts) await updateJob(tx, draft);
    for (const arrival of this.#arrivals) await insertJob(tx, arrival);
    await updateCounters(tx, this.#counters);
  }
}

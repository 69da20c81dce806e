import type { Jobs } from '../jobs/job.ts';
import type { Emitted } from '../pipeline/run.ts';
import type { Ending, Entry, JobDetail, NewJob, PendingJob } from '../store/store.ts';
import { parseJson, STORED_DEPTH, toJson } from '../values/json.ts';
import { isRow, type Row } from '../values/value.ts';
import { FAILURE, SUCCESS } from './automation.ts';
import { planJob, type Slip, slipOf } from './job-plan.ts';
import { type Gate, type Journal, messageId, type Page, type Task, upstreamOf } from './journal.ts';
import { pageEntry } from './run-records.ts';

/** What one commit adds, and what to do once it is on disk. Nothing in memory changes before then. */
export interface Move {
  add: NewJob[];
  entries: Entry[];
  committed(): void;
}

export interface JobEnd {
  job: PendingJob;
  ending: Ending;
  emitted: Emitted;
  error: Row | undefined;
}

type Sent = readonly [port: string, value: Row];

const LONGEST_DELAY = 86_400_000;
const LISTED_ERRORS = 100;

export function together(moves: readonly Move[]): Move {
  return {
    add: moves.flatMap(({ add }) => add),
    entries: moves.flatMap(({ entries }) => entries),
    committed() {
      for (const move of moves) move.committed();
    },
  };
}

/** The message of a job's `success` or `failure`, and of a `job` trigger. */
export function endMessage({ job, ending, error }: JobEnd): Row {
  const { id, repository, workspace } = job;
  const { status, statusMessage: message, featureOutputCount } = ending;
  const summary = { id, repository, workspace, status, featureOutputCount };
  return { job: summary, error: status === 'success' ? null : (error ?? { code: 'failed', message, step: null }) };
}

/** Works out what follows from each thing that happens in a run. */
export class Moves {
  readonly #jobs: Pick<Jobs, 'queueFor'>;

  constructor(jobs: Pick<Jobs, 'queueFor'>) {
    this.#jobs = jobs;
  }

  begin(journal: Journal, message: Row): Move {
    return this.#send(journal, journal.head.trigger, [[SUCCESS, message]], undefined);
  }

  /** The next try of a job that failed, if it has one. Its task goes on, so the journal gets no page. */
  nextTry(journal: Journal, { job, ending }: JobEnd): Move | undefined {
    const retry = journal.automation.actions.get(job.description)?.retry;
    if (!retry || ending.status !== 'failure') return undefined;
    const slip = slipOf(job);
    if (slip.refusal || slip.try >= retry.attempts) return undefined;
    const wait = Math.min(retry.delay * retry.backoff ** (slip.try - 1), LONGEST_DELAY);
    const next = { ...again(job, { ...slip, try: slip.try + 1 }), notBefore: Math.round(Date.now() + wait) };
    return { add: [next], entries: [], committed() {} };
  }

  end(journal: Journal, end: JobEnd): Move {
    const { job, emitted } = end;
    const node = job.description;
    const task = { message: slipOf(job).message, action: node };
    const message = endMessage(end);
    if (isRow(message.error)) return this.#send(journal, node, [[FAILURE, message]], task, job.id, message.error);
    const sent = emitted
      .filter(([port]) => journal.automation.outlets.has(`${node}.${port}`))
      // The `emit` step wrote them, from records.
      .map(([port, text]): Sent => [port, parseJson(text, STORED_DEPTH) as Row]);
    return this.#send(journal, node, [...sent, [SUCCESS, message]], task, job.id);
  }

  merge(journal: Journal, { message, action, succeeded, failures }: Gate): Move {
    const all = [...failures.values()];
    const errors = all.slice(0, LISTED_ERRORS).map(({ error, job, action }) => ({ ...error, action, job }));
    const port = all.every(({ isHandled }) => isHandled) ? SUCCESS : FAILURE;
    return this.#send(journal, action, [[port, { succeeded, failed: all.length, errors }]], { message, action });
  }

  retry(journal: Journal, job: JobDetail): Move {
    return write(journal, journal.reserve(), { retried: job.id }, [again(job, { ...slipOf(job), try: 1 })]);
  }

  #send(journal: Journal, node: string, sent: Sent[], ended: Task | undefined, parent?: number, error?: Row): Move {
    const { automation, edition, head } = journal;
    const number = journal.reserve();
    const above = ended && journal.message(ended.message);
    const timeQueued = Date.now();
    const messages: Page['messages'] = [];
    const add: NewJob[] = [];
    for (const [port, value] of sent) {
      const outlet = automation.outlets.get(`${node}.${port}`);
      if (!outlet) continue;
      const started: string[] = [];
      for (const action of outlet.actions) {
        const upstream = upstreamOf({ node, value, parent: above }, action.upstream);
        const plan = planJob(action, Object.assign(upstream, edition.globals, CLOCK), edition);
        if (!plan) continue;
        const [repository = '', workspace = ''] = plan.workspace.split('/');
        const slip: Slip = { message: messageId(number, messages.length), try: 1, refusal: plan.refusal };
        const locks = edition.locksOf(plan.workspace);
        started.push(action.name);
        add.push({
          repository,
          workspace,
          queue: action.queue ?? this.#jobs.queueFor(repository),
          sourceType: 'automations',
          sourceID: automation.name,
          description: action.name,
          user: head.user,
          revision: head.revision,
          parameters: toJson(plan.params),
          payload: JSON.stringify(slip),
          timeQueued,
          locks: locks.length > 0 ? locks : undefined,
          parent,
          run: head.id,
        });
      }
      if (started.length > 0 || outlet.merges.length > 0) messages.push({ node, port, value, started });
    }
    const page: Page = ended ? { ended, messages } : { messages };
    if (error && parent !== undefined) {
      const isHandled = add.length > 0 || automation.outlets.get(`${node}.${FAILURE}`)?.isMerged === true;
      page.failure = { job: parent, error, isHandled };
    }
    return write(journal, number, page, add);
  }
}

const CLOCK = { $clock: () => Date.now() };

function write(journal: Journal, number: number, page: Page, add: NewJob[]): Move {
  return { add, entries: [pageEntry(journal.head.id, number, page)], committed: () => journal.apply(number, page) };
}

/** In the run's tree, a further try hangs from the one that failed. */
function again(job: PendingJob | JobDetail, slip: Slip): NewJob {
  const { repository, workspace, queue, sourceType, sourceID, description, user, revision, parameters, locks } = job;
  return {
    ...{ repository, workspace, queue, sourceType, sourceID, description, user, revision, parameters, locks },
    payload: JSON.stringify(slip),
    timeQueued: Date.now(),
    parent: job.id,
    run: job.run,
  };
}

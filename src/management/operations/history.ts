import { setTimeout as sleep } from 'node:timers/promises';
import { hasRole, type User } from '../../access/rule.ts';
import { workspaceName } from '../../project/revision.ts';
import type { Job, JobDetail, JobQuery, JobStatus, LogLine, Store } from '../../store/store.ts';
import { parseJson } from '../../values/json.ts';
import { isRow, type Row } from '../../values/value.ts';
import { type Context, notFound, operation } from './operation.ts';

export type HistoryContext = Pick<Context, 'user' | 'store'>;

export interface StepCounts {
  step: string;
  received: number;
  /** The records that left by each port. */
  ports: Record<string, number>;
}

/** A job as one user may see it. Nobody sees its payload. */
export interface JobView extends Job {
  /** `undefined` if they are withheld. */
  parameters: Row | undefined;
  steps: StepCounts[];
  failedStep: string | null;
}

export interface JobLogPage {
  items: LogLine[];
  totalCount: number;
  status: JobStatus;
  /** The job has ended, and no line follows these. */
  complete: boolean;
}

/** Deeper than `limits.nesting` can be set. */
const STORED_NESTING = 1024;
const POLL = 200;
/** Below the time for which proxies let a request go unanswered. */
const LONGEST_WAIT = 20_000;

export const hasEnded = ({ status }: Pick<Job, 'status'>) => status !== 'queued' && status !== 'running';

const seesData = (user: User | null) => hasRole(user, 'operator');

/** A failure's message may quote a parameter or a record. */
function visible<Seen extends Job>(job: Seen, user: User | null): Seen {
  return seesData(user) ? job : { ...job, statusMessage: '' };
}

async function find(store: Store, id: number): Promise<JobDetail> {
  const job = await store.job(id);
  if (!job) throw notFound(`there is no job ${id}`);
  return job;
}

export const listJobs = operation('viewer', async ({ user, store }: HistoryContext, query: JobQuery) => {
  const { items, totalCount } = await store.jobs({
    ...query,
    workspace: query.workspace && workspaceName(query.workspace),
  });
  return { items: items.map((job) => visible(job, user)), totalCount };
});

export const showJob = operation('viewer', async ({ user, store }: HistoryContext, id: number): Promise<JobView> => {
  const { parameters, steps, payload: _payload, blobs: _blobs, locks: _locks, ...job } = await find(store, id);
  const given = seesData(user) ? parseJson(parameters, STORED_NESTING) : undefined;
  const counted: { steps: StepCounts[]; failed?: string } = steps === null ? { steps: [] } : JSON.parse(steps);
  return {
    ...visible(job, user),
    parameters: isRow(given) ? given : undefined,
    steps: counted.steps,
    failedStep: counted.failed ?? null,
  };
});

/** Reads again and again until it finds what is `wanted`, or has waited as long as a request may. */
export async function polled<Found>(read: () => Promise<Found>, wanted: (found: Found) => boolean): Promise<Found> {
  const until = performance.now() + LONGEST_WAIT;
  for (;;) {
    const found = await read();
    if (wanted(found) || performance.now() >= until) return found;
    await sleep(POLL);
  }
}

/** Given `waiting`, it holds an empty page back for a while, until there is a line or the job ends. */
export const readJobLog = operation(
  'operator',
  ({ store }: HistoryContext, id: number, page: { offset: number; limit: number }, waiting?: AbortSignal) =>
    polled(
      () => logPage(store, id, page.offset, page.limit),
      (found) => !waiting || waiting.aborted || found.items.length > 0 || found.complete || page.limit === 0,
    ),
);

async function logPage(store: Store, id: number, offset: number, limit: number): Promise<JobLogPage> {
  // The job comes last, so that its status is no older than any of the lines.
  const items = await store.jobLog(id, offset, limit);
  const job = await find(store, id);
  const complete = hasEnded(job) && offset + items.length >= job.lineCount;
  return { items, totalCount: job.lineCount, status: job.status, complete };
}

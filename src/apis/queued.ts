import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Ended } from '../jobs/job.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Job, JobResult } from '../store/store.ts';
import { formatInstant } from '../values/time.ts';
import type { Submission } from '../workspaces/submission.ts';
import { type Call, type Host, type Reply, withHeaders } from './call.ts';
import { identify } from './guard.ts';
import { problem } from './problem-document.ts';

// How an endpoint answers when its workspace runs as a job: at once with a ticket, or with the job's result.

const HOST = /^[\w.-]+(?::\d+)?$|^\[[\da-f:]+\](?::\d+)?$/i;

/** Answers 202 once the job is on disk. */
export async function accept(call: Call, submission: Submission, keep: number, host: Host): Promise<Reply> {
  const identity = await identify(call, host);
  const ticket = { id: randomBytes(16).toString('hex'), owner: identity.user ? identity.key : null, keep };
  const jobId = await host.work.submit({ ...submission, ticket });
  return statusReply(
    202,
    ticket.id,
    { id: jobId, status: 'queued', timeStarted: null, timeFinished: null },
    call,
    host,
  );
}

type Progress = Pick<Job, 'id' | 'status' | 'timeStarted' | 'timeFinished'>;

export function statusReply(status: number, id: string, job: Progress, call: Call, host: Host): Reply {
  const asked = call.header('host') ?? '';
  const base = host.publicUrl ?? (HOST.test(asked) ? `http://${asked}` : host.services.server.url);
  const time = (instant: number | null) => (instant === null ? null : formatInstant(instant));
  const statusUrl = `${base}/api/status/${id}`;
  const body = JSON.stringify({
    id,
    status: job.status,
    statusUrl,
    resultUrl: `${base}/api/result/${id}`,
    jobId: job.id,
    timeStarted: time(job.timeStarted),
    timeFinished: time(job.timeFinished),
  });
  const reply = { status, headers: { 'content-type': 'application/json', 'cache-control': 'private, no-store' }, body };
  return status === 202 ? withHeaders(reply, { location: statusUrl, 'retry-after': '1' }) : reply;
}

/** Waits for the job. A caller who leaves cancels it. */
export async function awaitJob(submission: Submission, onGone: Call['onGone'], { work }: Host): Promise<Reply> {
  const id = await work.submit(submission);
  const ending = work.jobs.ended(id);
  onGone(() => void work.jobs.cancel(id).catch(() => {}));
  const ended = await ending;
  if (!ended) throw new Error(`job ${id} ended before it could be awaited`);
  const reply = resultReply(ended.result ?? resultOfUnfinished(ended), work.store.blobs);
  const { body } = ended.result ?? {};
  if (reply.body instanceof Readable && isBlob(body)) {
    reply.body.once('close', () => work.store.blobs.remove(body.blob).catch(() => {}));
  }
  return reply;
}

const isBlob = (body: JobResult['body'] | undefined) => typeof body === 'object' && body !== null && 'blob' in body;

export function resultReply({ status, headers, body }: JobResult, blobs: Blobs): Reply {
  return { status, headers, body: isBlob(body) ? Readable.from(blobs.read(body.blob), { objectMode: false }) : body };
}

type Unfinished = { job: Pick<Job, 'id'>; ending: Pick<Job, 'status'>; interruption?: Ended['interruption'] };

/** What the caller is told of a job that was stopped before it could answer. */
export function resultOfUnfinished({ job, ending, interruption }: Unfinished): JobResult {
  const { status, headers, body } =
    interruption === 'expired'
      ? problem(504, 'the request passed its timeout, which counts the time in the queue')
      : ending.status === 'cancelled'
        ? problem(409, 'the job for this request was cancelled')
        : problem(500, `the request could not be answered; the log of job ${job.id} says why`);
  return { status, headers, body: String(body) };
}

import { slipOf } from '../automations/job-plan.ts';
import type { JobContext } from '../jobs/job.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { RunRequest } from '../pipeline/run.ts';
import type { PendingJob } from '../store/store.ts';
import { DataError } from '../values/data-error.ts';
import { parseJson, STORED_DEPTH } from '../values/json.ts';
import type { Row } from '../values/value.ts';
import { ask } from './engine-talk.ts';

/** What an automation gives the run of one of its jobs. With a `refusal`, the job fails without running. */
export type Brief = Partial<Pick<RunRequest, 'input' | 'upstream' | 'emitted'>> & { refusal?: DataError };

/** Inline steps read upstream messages, which the server has and the job does not. */
export function briefOf(job: PendingJob, isInline: boolean, context: JobContext): Maybe<Brief | undefined> {
  if (job.run === undefined) return undefined;
  const { message, refusal } = slipOf(job);
  if (refusal) return { refusal: new DataError(refusal.code, refusal.message) };
  if (!isInline) return { emitted: [] };
  return ask(context, 'messages', `${job.run} ${message} ${job.description}`).then((text) => {
    // The server wrote it so.
    const [own, upstream] = parseJson(text, STORED_DEPTH) as [Row, Row];
    return { input: [own], upstream, emitted: [] };
  });
}

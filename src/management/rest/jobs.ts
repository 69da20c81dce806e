import * as z from 'zod';
import { type JobQuery, jobStatuses } from '../../store/store.ts';
import { listJobs, readJobLog, showJob } from '../operations/history.ts';
import { cancelJob, type JobRequest, jobResult, runJob, submitJob } from '../operations/jobs.ts';
import { defineCall, json, nothing } from './definition.ts';
import {
  jobDetailShape,
  jobFilters,
  jobId,
  jobListShape,
  jobLogShape,
  millisecondsOf,
  newestFirst,
  noSuchFilter,
  resultShape,
  seconds,
  toJob,
  toJobDetail,
  toJobLog,
  toResult,
  valuesByName,
} from './job-shapes.ts';
import { whileCallerWaits } from './request.ts';
import { paging } from './shapes.ts';

const orders = new Map(
  (['timeQueued', 'timeStarted', 'timeFinished'] as const).flatMap((by): [string, JobQuery['sort']][] => [
    [`${by}_desc`, { by, descending: true }],
    [`${by}_asc`, { by, descending: false }],
  ]),
);

const submission = z
  .object({
    repository: z.string(),
    workspace: z.string(),
    publishedParameters: valuesByName.nullish().describe("Text is converted to each parameter's type."),
    queue: z.string().nullish().describe("Default: the repository's queue."),
    maxJobRuntime: seconds.describe('It fails if it runs for more seconds.'),
    maxTimeInQueue: seconds.describe('It fails if it waits for more seconds.'),
    maxTotalLifeTime: seconds.describe('It fails if it has not ended after this many seconds.'),
  })
  .meta({ id: 'Submission' });

function toRequest(sent: z.output<typeof submission>): JobRequest {
  return {
    repository: sent.repository,
    workspace: sent.workspace,
    parameters: sent.publishedParameters ?? {},
    queue: sent.queue || undefined,
    maxRuntime: millisecondsOf(sent.maxJobRuntime),
    maxTimeInQueue: millisecondsOf(sent.maxTimeInQueue),
    timeout: millisecondsOf(sent.maxTotalLifeTime),
  };
}

export const jobCalls = [
  defineCall('GET /jobs', {
    id: 'listJobs',
    summary: 'Lists jobs, newest first',
    role: listJobs.role,
    input: {
      status: z.array(z.enum(jobStatuses)).optional().describe('Repeat it for more than one.'),
      ...jobFilters,
      sort: z.enum([...orders.keys()]).default('timeQueued_desc'),
      ...paging,
      runtimeUserID: noSuchFilter.meta({ deprecated: true, description: 'Refused: jobs cannot be filtered by user.' }),
    },
    output: json(jobListShape),
    async answer(context, { sort, runtimeUserID: _, ...query }) {
      const { items, totalCount } = await listJobs(context, { ...query, sort: orders.get(sort) ?? newestFirst });
      return { items: items.map(toJob), totalCount, limit: query.limit, offset: query.offset };
    },
  }),
  defineCall('POST /jobs', {
    id: 'submitJob',
    summary: 'Queues a job, and answers once it is on disk',
    role: submitJob.role,
    body: submission,
    output: json(z.object({ id: z.int() }), 202),
    answer: (context, _, sent) => submitJob(context, toRequest(sent)).then((id) => ({ id })),
  }),
  defineCall('POST /jobs/sync', {
    id: 'runJob',
    summary: 'Queues a job, and answers once it has ended',
    role: runJob.role,
    body: submission,
    output: json(resultShape),
    answer: (context, _, sent) => runJob(context, toRequest(sent)).then(toResult),
  }),
  defineCall('GET /jobs/{id}', {
    id: 'getJob',
    summary: 'Gives a job, with its parameters and the records through each step',
    role: showJob.role,
    input: { id: jobId },
    output: json(jobDetailShape),
    answer: (context, { id }) => showJob(context, id).then(toJobDetail),
  }),
  defineCall('GET /jobs/{id}/result', {
    id: 'getJobResult',
    summary: 'Gives how a job came out',
    role: jobResult.role,
    input: { id: jobId, longPoll: z.boolean().default(false).describe('Waits until the job has ended.') },
    output: json(resultShape),
    answer: (context, { id, longPoll }) => jobResult(context, id, longPoll).then(toResult),
  }),
  defineCall('GET /jobs/{id}/log', {
    id: 'getJobLog',
    summary: "Gives a job's log, oldest line first",
    role: readJobLog.role,
    input: {
      id: jobId,
      ...paging,
      longPoll: z.boolean().default(false).describe('Waits a while for a line, if the job may still write one.'),
    },
    output: json(jobLogShape),
    async answer(context, { id, longPoll, ...page }, _, call) {
      const found = await readJobLog(context, id, page, longPoll ? whileCallerWaits(call) : undefined);
      return toJobLog(found, page);
    },
  }),
  defineCall('POST /jobs/{id}/cancel', {
    id: 'cancelJob',
    summary: 'Cancels a queued or running job, and answers once it has stopped',
    role: cancelJob.role,
    input: { id: jobId },
    output: nothing,
    answer: (context, { id }) => cancelJob(context, id),
  }),
];

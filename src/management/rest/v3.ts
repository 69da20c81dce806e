import { Readable } from 'node:stream';
import * as z from 'zod';
import type { Job, JobQuery, JobStatus } from '../../store/store.ts';
import { toJson } from '../../values/json.ts';
import type { Row, Value } from '../../values/value.ts';
import { hasEnded, type JobLogPage, listJobs, readJobLog, showJob } from '../operations/history.ts';
import { cancelJob, type JobRequest, runJob, submitJob } from '../operations/jobs.ts';
import { defineCall, json, jsonReply, noStore, nothing, raw } from './definition.ts';
import { jobFilters, jobId, millisecondsOf, newestFirst, noSuchFilter, seconds, timesOf, toJob } from './job-shapes.ts';
import { alive, health, readiness, version } from './server.ts';
import { paging, timeOf } from './shapes.ts';

// The older shapes of the same operations. They have no document, so their answers need no schemas.

export const V3 = '/fmerest/v3';

const TEXT = 'text/plain; charset=utf-8';
const LOG_PAGE = 5000;
const anyJson = json(z.unknown());

const statuses = {
  queued: 'QUEUED',
  running: 'PULLED',
  success: 'SUCCESS',
  failure: 'FME_FAILURE',
  cancelled: 'ABORTED',
};
const completed = {
  all: ['success', 'failure', 'cancelled'],
  success: ['success'],
  failed: ['failure', 'cancelled'],
} as const;
const pending: Record<string, JobStatus[]> = {
  queued: ['queued'],
  running: ['running'],
  active: ['queued', 'running'],
};

function toResult(job: Job) {
  const { id, status, statusMessage, featureOutputCount } = job;
  const { timeQueued, ...times } = timesOf(job);
  return {
    id,
    status: statuses[status],
    statusMessage,
    numFeaturesOutput: featureOutputCount,
    timeRequested: timeQueued,
    ...times,
  };
}

const textOf = (value: Value) => (typeof value === 'string' ? value : toJson(value));

/** V3's typed clients take only texts, and lists of texts, as values. */
function toParameters(parameters: Row) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null);
  return given.map(([name, value]) => ({ name, value: Array.isArray(value) ? value.map(textOf) : textOf(value) }));
}

function toV3Job(job: Job, parameters: Row = {}) {
  const { runtimeUsername, cpuPercent, peakMemoryUsage, lineCount, warningCount, errorCount, ...same } = toJob(job);
  return {
    ...same,
    status: statuses[job.status],
    userName: runtimeUsername,
    timeSubmitted: same.timeQueued,
    cpuPct: cpuPercent,
    peakMemUsage: peakMemoryUsage,
    numLines: lineCount,
    numWarnings: warningCount,
    numErrors: errorCount,
    request: { publishedParameters: toParameters(parameters), TMDirectives: { tag: job.queue } },
    result: hasEnded(job) ? toResult(job) : null,
  };
}

function jobList(name: string) {
  const completedState = z.enum(['all', 'success', 'failed']).default('all');
  return defineCall(`GET /transformations/jobs/${name}`, {
    id: name,
    summary: `Lists the ${name} jobs`,
    role: listJobs.role,
    input: { ...jobFilters, ...paging, completedState, userName: noSuchFilter },
    output: anyJson,
    async answer(context, { completedState, userName: _, ...filters }) {
      const query: JobQuery = { ...filters, status: pending[name] ?? completed[completedState], sort: newestFirst };
      const { items, totalCount } = await listJobs(context, query);
      return { items: items.map((job) => toV3Job(job)), totalCount, limit: query.limit, offset: query.offset };
    },
  });
}

function cancellation(name: string) {
  return defineCall(`DELETE /transformations/jobs/${name}/{id}`, {
    id: `cancel ${name}`,
    summary: 'Cancels a job',
    role: cancelJob.role,
    input: { id: jobId },
    output: nothing,
    answer: (context, { id }) => showJob(context, id).then(() => cancelJob(context, id)),
  });
}

async function* logText(first: JobLogPage, read: (offset: number) => Promise<JobLogPage>): AsyncGenerator<string> {
  for (let [page, offset] = [first, 0]; ; page = await read(offset)) {
    // A message's own lines are indented, so that none can pass for an entry.
    const lines = page.items.map(
      ({ time, level, message }) => `${timeOf(time)} ${level} ${message.replace(/\r\n?|\n/g, '\n  ')}\n`,
    );
    yield lines.join('');
    if (lines.length < LOG_PAGE) return;
    offset += LOG_PAGE;
  }
}

const target = { repository: z.string(), workspace: z.string() };
const submission = z.object({
  publishedParameters: z.array(z.object({ name: z.string(), value: z.custom<Value>().optional() })).nullish(),
  TMDirectives: z.object({ tag: z.string().nullish(), ttc: seconds, ttl: seconds }).nullish(),
});

function toRequest(names: Pick<JobRequest, keyof typeof target>, sent: z.output<typeof submission>): JobRequest {
  const { tag, ttc, ttl } = sent.TMDirectives ?? {};
  return {
    ...names,
    parameters: Object.fromEntries(sent.publishedParameters?.map(({ name, value = null }) => [name, value]) ?? []),
    queue: tag || undefined,
    maxRuntime: millisecondsOf(ttc),
    maxTimeInQueue: millisecondsOf(ttl),
  };
}

export const v3Calls = [
  defineCall('GET /healthcheck', {
    id: 'healthcheck',
    summary: 'Says that the server is running, or whether it is ready',
    role: 'public',
    input: { ready: z.boolean().default(false) },
    output: health,
    answer: ({ server }, { ready }) => (ready ? readiness(server) : alive()),
  }),
  defineCall('GET /info', {
    id: 'info',
    summary: "Gives the server's version and time",
    role: 'viewer',
    output: anyJson,
    answer: () => ({
      build: version.buildString,
      version: 'Millrace',
      currentTime: timeOf(Date.now()),
      timeZone: '+0000',
    }),
  }),
  ...[...Object.keys(pending), 'completed'].map(jobList),
  ...['queued', 'running'].map(cancellation),
  defineCall('GET /transformations/jobs/id/{id}', {
    id: 'job',
    summary: 'Gives a job',
    role: showJob.role,
    input: { id: jobId },
    output: anyJson,
    answer: (context, { id }) => showJob(context, id).then((job) => toV3Job(job, job.parameters)),
  }),
  defineCall('GET /transformations/jobs/id/{id}/log', {
    id: 'log',
    summary: "Gives a job's log so far, as text",
    role: readJobLog.role,
    input: { id: jobId },
    output: raw(TEXT),
    async answer(context, { id }) {
      const read = (offset: number) => readJobLog(context, id, { offset, limit: LOG_PAGE });
      const body = Readable.from(logText(await read(0), read), { objectMode: false });
      return { status: 200, headers: { 'content-type': TEXT, 'x-content-type-options': 'nosniff', ...noStore }, body };
    },
  }),
  defineCall('POST /transformations/submit/{repository}/{workspace}', {
    id: 'submit',
    summary: 'Queues a job',
    role: submitJob.role,
    input: target,
    body: submission,
    output: json(z.unknown(), 202),
    answer: (context, names, sent) => submitJob(context, toRequest(names, sent)).then((id) => ({ id })),
  }),
  defineCall('POST /transformations/transact/{repository}/{workspace}', {
    id: 'transact',
    summary: 'Runs a job to its end',
    role: runJob.role,
    input: target,
    body: submission,
    output: raw('application/json'),
    async answer(context, names, sent) {
      const job = await runJob(context, toRequest(names, sent));
      if (job.status === 'success') return jsonReply(200, toResult(job));
      return jsonReply(422, { ...toResult(job), message: job.statusMessage, details: {} });
    },
  }),
];

import * as z from 'zod';
import { type Job, type JobQuery, jobStatuses, sourceTypes } from '../../store/store.ts';
import { isRow, type Row } from '../../values/value.ts';
import type { JobLogPage, JobView } from '../operations/history.ts';
import { listOf, time, timeOf } from './shapes.ts';

const status = z.enum(jobStatuses);
const times = { timeQueued: time.nullable(), timeStarted: time.nullable(), timeFinished: time.nullable() };

/** It is passed on as it is, since a copy would lose a field named `__proto__`. */
export const valuesByName = z.custom<Row>(isRow, 'must be an object').meta({ type: 'object' });

export const jobId = z.int().describe("The job's id.");

export const newestFirst: JobQuery['sort'] = { by: 'timeQueued', descending: true };

export const jobFilters = {
  repository: z.string().optional(),
  workspace: z.string().optional().describe('Its name within the repository.'),
  queue: z.string().optional(),
  engineName: z.string().optional(),
  sourceType: z.enum(sourceTypes).optional().describe('What submitted the job.'),
  sourceID: z.string().optional().describe("An API's namespace, or an automation's name."),
};

/** Passing over a filter would give jobs that were not asked for. */
export const noSuchFilter = z
  .string()
  .refine(() => false, 'is not a filter that this server has')
  .optional();

/** FME's clients send 0 or less for "no limit". The most is what a timer can count. */
export const seconds = z.number().max(2_000_000).nullish();
export const millisecondsOf = (given: number | null | undefined) =>
  given && given > 0 ? Math.ceil(given * 1000) : undefined;

export const jobShape = z
  .object({
    id: z.int(),
    description: z.string(),
    repository: z.string(),
    workspace: z.string(),
    queue: z.string(),
    status,
    sourceType: z.enum(sourceTypes),
    sourceID: z.string().nullable(),
    engineHost: z.string().nullable(),
    engineName: z.string().nullable(),
    runtimeUsername: z.string().nullable(),
    ...times,
    elapsedTime: z.int().describe('Milliseconds from its start to its end, or until now.'),
    cpuTime: z.int().describe('Milliseconds.'),
    cpuPercent: z.number(),
    peakMemoryUsage: z.int().describe("The engine's peak while the job ran, in bytes."),
    lineCount: z.int(),
    warningCount: z.int(),
    errorCount: z.int(),
  })
  .meta({ id: 'Job' });

export const jobListShape = listOf(jobShape);

export const jobDetailShape = jobShape
  .extend({
    revision: z.string().describe('The revision that it was submitted under, and runs.'),
    attempt: z.int().describe('How many times it has been started.'),
    statusMessage: z.string().describe('Empty for a viewer.'),
    featureOutputCount: z.int(),
    publishedParameters: valuesByName.optional().describe('Left out for a viewer.'),
    steps: z.array(z.object({ step: z.string(), received: z.int(), ports: z.record(z.string(), z.int()) })),
    failedStep: z.string().nullable(),
  })
  .meta({ id: 'JobDetail' });

export const resultShape = z
  .object({ id: z.int(), status, statusMessage: z.string(), featureOutputCount: z.int(), ...times })
  .meta({ id: 'JobResult' });

export const jobLogShape = listOf(
  z.object({ time: time.nullable(), level: z.enum(['info', 'warn', 'error']), message: z.string() }),
).extend({ status, complete: z.boolean().describe('The job has ended, and no line follows these.') });

export const percentOf = (part: number, whole: number) => (whole > 0 ? Math.round((part / whole) * 10_000) / 100 : 0);

export function timesOf({ timeQueued, timeStarted, timeFinished }: Job) {
  return { timeQueued: timeOf(timeQueued), timeStarted: timeOf(timeStarted), timeFinished: timeOf(timeFinished) };
}

export function toJob(job: Job): z.output<typeof jobShape> {
  const { id, description, repository, workspace, queue, status, sourceType, sourceID, engineHost, engineName } = job;
  const { timeStarted, timeFinished, cpuTime, lineCount, warningCount, errorCount } = job;
  const elapsed = timeStarted === null ? 0 : Math.max(0, (timeFinished ?? Date.now()) - timeStarted);
  return {
    id,
    description,
    repository,
    workspace,
    queue,
    status,
    sourceType,
    sourceID,
    engineHost,
    engineName,
    runtimeUsername: job.user,
    ...timesOf(job),
    elapsedTime: Math.round(elapsed),
    cpuTime: Math.round(cpuTime),
    cpuPercent: percentOf(cpuTime, elapsed),
    peakMemoryUsage: Math.round(job.peakMemoryUsage),
    lineCount,
    warningCount,
    errorCount,
  };
}

export function toJobDetail(job: JobView): z.output<typeof jobDetailShape> {
  const { revision, attempt, statusMessage, featureOutputCount, parameters, steps, failedStep } = job;
  const given = parameters && { publishedParameters: parameters };
  return { ...toJob(job), revision, attempt, statusMessage, featureOutputCount, ...given, steps, failedStep };
}

export function toResult(job: Job): z.output<typeof resultShape> {
  const { id, status, statusMessage, featureOutputCount } = job;
  return { id, status, statusMessage, featureOutputCount, ...timesOf(job) };
}

export function toJobLog(found: JobLogPage, page: { limit: number; offset: number }): z.output<typeof jobLogShape> {
  return { ...found, items: found.items.map((line) => ({ ...line, time: timeOf(line.time) })), ...page };
}

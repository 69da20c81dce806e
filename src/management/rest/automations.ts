import * as z from 'zod';
import type { RunRecord } from '../../automations/run-records.ts';
import * as operations from '../operations/automations.ts';
import { logPaging, logShape } from './apis.ts';
import { defineCall, json, nothing } from './definition.ts';
import { jobId, jobShape, toJob, valuesByName } from './job-shapes.ts';
import { listOf, pageOf, paging, time, timeOf } from './shapes.ts';

const automationShape = z
  .object({
    name: z.string(),
    file: z.string(),
    description: z.string().nullable(),
    status: z.enum(['running', 'stopped']),
    activeRuns: z.int(),
    triggers: z.array(z.object({ name: z.string(), kind: z.string(), nextTicks: z.array(time) })),
    actions: z.array(
      z.object({
        name: z.string(),
        kind: z.string().describe('`run`, `computed`, `steps` or `merge`.'),
        from: z.array(z.string()),
        workspace: z.string().nullable().describe('For a computed `run`, its template.'),
      }),
    ),
  })
  .meta({ id: 'Automation' });

const runShape = z
  .object({
    id: z.string(),
    trigger: z.string(),
    revision: z.string(),
    status: z.enum(['running', 'success', 'failure']),
    unhandled: z.int().describe('Failures that nothing handled. They are counted when the run ends.'),
    timeStarted: time.nullable(),
    timeFinished: time.nullable(),
  })
  .meta({ id: 'AutomationRun' });

const branchShape = jobShape.extend({
  parent: z.int().nullable().describe('The job that it follows, or tries again. Null after a trigger or a merge.'),
});

function toRun({ id, trigger, revision, status, unhandled, timeStarted, timeFinished }: RunRecord) {
  const times = { timeStarted: timeOf(timeStarted), timeFinished: timeOf(timeFinished) };
  return { id, trigger, revision, status, unhandled, ...times };
}

const name = z.string();

export const automationCalls = [
  defineCall('GET /automations', {
    id: 'listAutomations',
    summary: 'Lists automations',
    role: operations.listAutomations.role,
    input: paging,
    output: json(listOf(automationShape)),
    answer: async (context, page) => pageOf(await operations.listAutomations(context), page),
  }),
  defineCall('GET /automations/{name}', {
    id: 'getAutomation',
    summary: 'Gives an automation, with the next ticks of its schedules',
    role: operations.showAutomation.role,
    input: { name },
    output: json(automationShape),
    answer: (context, input) => operations.showAutomation(context, input.name),
  }),
  ...(['stop', 'start'] as const).map((verb) =>
    defineCall(`POST /automations/{name}/${verb}`, {
      id: `${verb}Automation`,
      summary: verb === 'stop' ? "Stops an automation's triggers, across restarts too" : 'Starts a stopped automation',
      role: operations.setStopped.role,
      input: { name },
      output: nothing,
      answer: (context, input) => operations.setStopped(context, input.name, verb === 'stop'),
    }),
  ),
  defineCall('POST /automations/{name}/triggers/{trigger}', {
    id: 'fireTrigger',
    summary: 'Fires a trigger of any kind, with the body as its message',
    role: operations.fireTrigger.role,
    input: { name, trigger: z.string() },
    body: valuesByName,
    output: json(z.object({ run: z.string() }), 202),
    answer: async (context, input, message) => ({
      run: await operations.fireTrigger(context, input.name, input.trigger, message),
    }),
  }),
  defineCall('GET /automations/{name}/log', {
    id: 'getAutomationLog',
    summary: "Gives an automation's log",
    role: operations.readAutomationLog.role,
    input: { name, ...logPaging },
    output: json(logShape),
    answer: (context, { name, ...page }) => operations.readAutomationLog(context, name, page),
  }),
  defineCall('GET /automations/{name}/runs', {
    id: 'listAutomationRuns',
    summary: "Lists an automation's runs, newest first",
    role: operations.listRuns.role,
    input: { name, limit: paging.limit, before: z.string().optional().describe('The last id of the page before.') },
    output: json(z.object({ items: z.array(runShape) })),
    answer: async (context, { name, ...page }) => ({
      items: (await operations.listRuns(context, name, page)).map(toRun),
    }),
  }),
  defineCall('GET /automations/{name}/runs/{run}', {
    id: 'getAutomationRun',
    summary: 'Gives a run with its tree of jobs, oldest first',
    role: operations.showRun.role,
    input: {
      name,
      run: z.string(),
      limit: paging.limit,
      after: z.int().min(0).default(0).describe('The id of the last job of the page before.'),
    },
    output: json(runShape.extend({ jobs: z.array(branchShape) })),
    async answer(context, { name, run: id, ...page }) {
      const { run, jobs } = await operations.showRun(context, name, id, page);
      return { ...toRun(run), jobs: jobs.map((job) => ({ ...toJob(job), parent: job.parent ?? null })) };
    },
  }),
  defineCall('POST /jobs/{id}/retry', {
    id: 'retryJob',
    summary: "Runs an automation's failed job again, so that its run goes on from there",
    role: operations.retryJob.role,
    input: { id: jobId },
    output: json(z.object({ id: jobId }), 202),
    answer: async (context, { id }) => ({ id: await operations.retryJob(context, id) }),
  }),
];

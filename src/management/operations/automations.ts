import { refusal } from '../../apis/problem-document.ts';
import { type Automation, logFields } from '../../automations/automation.ts';
import { readRun, readRuns } from '../../automations/run-records.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { unknown } from '../../source/suggest.ts';
import { messageOf } from '../../values/data-error.ts';
import type { Row } from '../../values/value.ts';
import type { LogQuery } from '../api-log-reader.ts';
import { readLog } from './apis.ts';
import { type Context, notFound, operation } from './operation.ts';

const SHOWN_TICKS = 5;

function find({ revision: { automations } }: Runtime, name: string): Automation {
  const automation = automations.get(name);
  if (!automation) throw notFound(unknown('automation', name, automations.keys()));
  return automation;
}

function report({ conductor }: Runtime, automation: Automation, ticks: number) {
  const { name, file, description = null, triggers, actions, inputs } = automation;
  const isStopped = conductor.isStopped(name);
  return {
    name,
    file,
    description,
    status: isStopped ? ('stopped' as const) : ('running' as const),
    activeRuns: [...conductor.runs.open.values()].filter(({ head }) => head.automation === name).length,
    triggers: [...triggers.values()].map((trigger) => ({
      name: trigger.name,
      kind: trigger.kind,
      nextTicks: (trigger.upcoming?.(conductor.now(), isStopped ? 0 : ticks) ?? []).map((tick) =>
        new Date(tick).toISOString(),
      ),
    })),
    actions: [...inputs].map(([action, from]) => {
      const job = actions.get(action);
      const kind = !job ? 'merge' : job.isInline ? 'steps' : job.computed ? 'computed' : 'run';
      return { name: action, kind, from: [...from], workspace: job?.workspace.name ?? null };
    }),
  };
}

export const listAutomations = operation('viewer', async ({ runtime }: Context) => {
  await runtime.conductor.ready();
  const all = [...runtime.revision.automations.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  return all.map((automation) => report(runtime, automation, 1));
});

export const showAutomation = operation('viewer', async ({ runtime }: Context, name: string) => {
  await runtime.conductor.ready();
  return report(runtime, find(runtime, name), SHOWN_TICKS);
});

export const setStopped = operation('operator', ({ runtime, user }: Context, name: string, isStopped: boolean) =>
  runtime.conductor.override(find(runtime, name).name, isStopped, user?.name ?? ''),
);

/** It works on a stopped automation too, so that one can be tried before it is started. Resolves with the run's id. */
export const fireTrigger = operation(
  'operator',
  ({ runtime, user }: Context, automation: string, trigger: string, given: Row) => {
    const { triggers } = find(runtime, automation);
    const source = triggers.get(trigger);
    if (!source) throw notFound(unknown('trigger', trigger, triggers.keys()));
    let message: Row;
    try {
      message = source.complete(given, runtime.conductor.now());
    } catch (error) {
      throw refusal(400, messageOf(error));
    }
    return runtime.conductor.fire({ automation, trigger, message, user: user?.name });
  },
);

// The log and the runs of an automation that has been removed can still be read.

export const readAutomationLog = operation('operator', (context: Context, name: string, page: Omit<LogQuery, 'apis'>) =>
  readLog(context, { ...page, apis: [logFields(name).api] }),
);

export const listRuns = operation(
  'viewer',
  ({ runtime, store }: Context, name: string, page: { before?: string | undefined; limit: number }) => {
    const { history, limits } = runtime.settings;
    return readRuns(store, name, { ...page, since: Date.now() - history.keep - limits.job });
  },
);

export const showRun = operation(
  'viewer',
  async ({ store }: Context, name: string, id: string, page: { after: number; limit: number }) => {
    const run = await readRun(store, name, id);
    if (!run) throw notFound(`${name} has no run ${id}`);
    return { run, jobs: await store.jobsOfRun(id, page.after, page.limit) };
  },
);

/** Resolves with the id of the job that takes its place. */
export const retryJob = operation('operator', async ({ runtime: { conductor }, store }: Context, id: number) => {
  const job = await store.job(id);
  if (!job) throw notFound(`there is no job ${id}`);
  if (job.run === undefined || job.sourceID === null) throw refusal(422, `job ${id} is not an automation's`);
  await conductor.ready();
  const next = await conductor.runs.retry(job, { automation: job.sourceID, id: job.run });
  if (next === undefined) throw refusal(422, `job ${id} has not failed, or has been tried again already`);
  return next;
});

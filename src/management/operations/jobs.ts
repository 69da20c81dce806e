import { badFields, refusal } from '../../apis/problem-document.ts';
import { bindParameters } from '../../pipeline/parameters.ts';
import { workspaceName } from '../../project/revision.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { suggest } from '../../source/suggest.ts';
import { DataError, type FieldError } from '../../values/data-error.ts';
import { getField, type Row } from '../../values/value.ts';
import type { Workspace } from '../../workspaces/link.ts';
import type { Submission } from '../../workspaces/submission.ts';
import { fileSize } from './files.ts';
import { hasEnded, polled, showJob } from './history.ts';
import { type Context, operation } from './operation.ts';
import { findWorkspace } from './workspaces.ts';

export interface JobRequest extends Pick<Submission, 'queue' | 'timeout' | 'maxRuntime' | 'maxTimeInQueue'> {
  repository: string;
  workspace: string;
  /** As they were given: text is converted to each parameter's type. */
  parameters: Row;
}

const SOURCE = { type: 'fmeflow' } as const;
const fieldOf = (parameter: string) => `publishedParameters.${parameter}`;

/** Resolves with the job's id once it is on disk. */
export const submitJob = operation('operator', ({ user, runtime }: Context, request: JobRequest) => {
  const { queue, timeout, maxRuntime, maxTimeInQueue, parameters } = request;
  const workspace = findWorkspace(runtime.revision, request.repository, workspaceName(request.workspace));
  const faults = parameterFaults(workspace, parameters, runtime);
  if (queue !== undefined) faults.push(...queueFaults(queue, runtime));
  if (faults.length > 0) throw badFields(faults);
  return runtime.work.submit({
    workspace: workspace.name,
    params: bindParameters(workspace, parameters, fieldOf),
    source: SOURCE,
    user: user?.name ?? null,
    queue,
    timeout,
    maxRuntime,
    maxTimeInQueue,
  });
});

function queueFaults(queue: string, { work }: Runtime): FieldError[] {
  const names = work.jobs.queues().map(({ name }) => name);
  return names.includes(queue) ? [] : [{ field: 'queue', message: `is not a known queue${suggest(queue, names)}` }];
}

/** What binding cannot know: names that the workspace lacks, and values that name something of the project. */
function parameterFaults({ name: workspace, parameters }: Workspace, given: Row, runtime: Runtime): FieldError[] {
  const faults: FieldError[] = [];
  for (const name of Object.keys(given)) {
    const type = parameters.get(name)?.type;
    const value = getField(given, name);
    let message: string | undefined;
    if (!type) message = `is not a parameter of ${workspace}${suggest(name, parameters.keys())}`;
    else if (type === 'file' && value !== null) message = fileFault(String(value), runtime);
    else if (type === 'connection' && value !== null) message = connectionFault(String(value), runtime);
    if (message) faults.push({ field: fieldOf(name), message });
  }
  return faults;
}

function connectionFault(name: string, { settings: { connections } }: Runtime): string | undefined {
  if (Object.hasOwn(connections, name)) return undefined;
  return `is not a known connection${suggest(name, Object.keys(connections))}`;
}

function fileFault(path: string, runtime: Runtime): string | undefined {
  try {
    fileSize(runtime, path);
    return undefined;
  } catch (error) {
    if (!(error instanceof DataError) || error.code === 'unavailable') throw error;
    return `must name a file as <folder>/<path>: ${error.message}`;
  }
}

/** How a job came out. With `wait`, it resolves once the job has ended. */
export const jobResult = operation('operator', (context: Context, id: number, wait: boolean) => {
  if (!wait) return showJob(context, id);
  // Just after a start, the dispatcher may not have read the job from the store yet.
  return polled(async () => {
    await context.runtime.work.jobs.ended(id);
    return showJob(context, id);
  }, hasEnded);
});

export const runJob = operation('operator', async (context: Context, request: JobRequest) =>
  jobResult(context, await submitJob(context, request), true),
);

/** Resolves once the job has stopped. */
export const cancelJob = operation('operator', async ({ runtime, store }: Context, id: number) => {
  if (await runtime.work.jobs.cancel(id)) return;
  throw refusal(422, (await store.job(id)) ? `job ${id} has already ended` : `there is no job ${id}`);
});

export const listEngines = operation('viewer', ({ runtime }: Context) => runtime.work.jobs.engines());

export const listQueues = operation('viewer', ({ runtime }: Context) => runtime.work.jobs.queues());

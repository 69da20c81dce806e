import type { Scope } from '../expression/scope.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { bindParameters } from '../pipeline/parameters.ts';
import { DataError, type ErrorCode, invalid } from '../values/data-error.ts';
import { type Row, setField } from '../values/value.ts';
import type { Workspace } from '../workspaces/link.ts';
import type { Edition, JobAction } from './automation.ts';

/** The payload of an automation's job. It is stored as JSON, and names its message in place of holding it. */
export type Slip = {
  message: string;
  /** Counts from 1. */
  try: number;
  /** Why it cannot run. The job fails with this, so that the cause is in the history like any other. */
  refusal?: { code: ErrorCode; message: string };
};

export function slipOf({ payload }: { payload: string | null }): Slip {
  return JSON.parse(payload ?? '{}');
}

export interface JobPlan extends Pick<Slip, 'refusal'> {
  workspace: string;
  params: Row;
}

/** What an action does with a message: nothing, if its `when` is false. */
export function planJob(action: JobAction, scope: Scope, edition: Edition): JobPlan | undefined {
  let { workspace } = action;
  try {
    if (action.when && !action.when.evaluate(scope, null)) return undefined;
    if (action.computed) workspace = choose(action.computed.evaluate(scope, null), workspace, edition);
    const given: Row = {};
    for (const [name, { evaluate }] of action.arguments) setField(given, name, evaluate(scope, null));
    return { workspace: workspace.name, params: bindParameters(workspace, given, (name) => `the parameter ${name}`) };
  } catch (error) {
    const { code, message } = RunFailure.from(error);
    return { workspace: workspace.name, params: {}, refusal: { code, message: `action "${action.name}": ${message}` } };
  }
}

function choose(name: string, template: Workspace, edition: Edition): Workspace {
  const repository = template.name.slice(0, template.name.indexOf('/') + 1);
  const shown = JSON.stringify(name.slice(0, 200));
  if (!name.startsWith(repository)) throw invalid(`${shown} is not in the repository of the template ${template.name}`);
  const workspace = edition.workspace(name);
  if (!workspace) throw new DataError('notFound', `there is no workspace ${shown}`);
  const unlike = (what: string) => invalid(`${workspace.name} is unlike its template ${template.name}: it ${what}`);
  for (const [parameter, { type }] of template.parameters) {
    if (workspace.parameters.get(parameter)?.type !== type) throw unlike(`has no ${type} parameter "${parameter}"`);
  }
  for (const port of template.emits) if (!workspace.emits.has(port)) throw unlike(`does not emit "${port}"`);
  return workspace;
}

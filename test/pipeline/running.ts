import { existsSync, readdirSync } from 'node:fs';
import { Deadline } from '../../src/pipeline/deadline.ts';
import { Run } from '../../src/pipeline/run.ts';
import { Connections } from '../../src/runtime/connections.ts';
import { makeServices } from '../../src/runtime/services.ts';
import { resolveSettings } from '../../src/runtime/settings.ts';
import { headline } from '../../src/source/problem.ts';
import { toJson } from '../../src/values/json.ts';
import { makeProject, runWorkspace } from '../harness.ts';

/** A workspace with these steps, one to a line from line 2. A step is a line of YAML, or data. */
export const workspaceOf = (steps) =>
  `steps:\n${steps.map((step) => `  - ${typeof step === 'string' ? step : toJson(step)}\n`).join('')}`;

export const runSteps = (steps, input?, options = {}) => runWorkspace(workspaceOf(steps), { input, ...options });

/** The result of a run that must succeed. */
export async function resultOf(steps, input?, options?) {
  const { result, error } = await runSteps(steps, input, options);
  if (error) throw new Error(error);
  return result;
}

/** Links the steps once, for tests that start several runs or read an answer themselves. */
export function prepare(steps, files = {}) {
  const project = makeProject({ ...files, 'workspaces/test/main.yaml': workspaceOf(steps) });
  const { revision, problems } = project.load();
  if (!revision) throw new Error(problems.map(headline).join('\n'));
  const logged = [];
  const { settings } = resolveSettings(revision.config, project.root, {});
  const services = makeServices(revision, settings, { write: (_, message) => logged.push(message) }, new Connections());
  const workspace = revision.workspaces.get('test/main');
  const start = (request = {}) =>
    new Run({ workspace, params: {}, services, deadline: new Deadline(20_000), source: 'test', ...request }).start();
  return { project, logged, services, workspace, start };
}

export async function recordsOf({ content }) {
  return content.batches ? (await content.batches.toArray()).flat() : content.rows;
}

export const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n }));

/** Every file under `data/`, temporary ones too. */
export function dataFiles(project) {
  if (!existsSync(project.path('data'))) return [];
  return readdirSync(project.path('data'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name)
    .sort();
}

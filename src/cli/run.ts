import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { json } from '../formats/json.ts';
import type { Answer } from '../pipeline/answer.ts';
import { abandoned, Deadline } from '../pipeline/deadline.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { builtInFolders } from '../pipeline/files.ts';
import { bindParameters } from '../pipeline/parameters.ts';
import { readRecords, wholeRecords } from '../pipeline/records.ts';
import { render } from '../pipeline/render.ts';
import { type Input, Run } from '../pipeline/run.ts';
import type { Log, Runnable, Services } from '../pipeline/services.ts';
import { Uploads } from '../pipeline/uploads.ts';
import { bucketNames } from '../project/config.ts';
import { needsOf, workspaceName } from '../project/revision.ts';
import { Connections } from '../runtime/connections.ts';
import { localServer } from '../runtime/local-server.ts';
import { stopIdleScripts } from '../runtime/scripts.ts';
import { makeServices } from '../runtime/services.ts';
import { redact, resolveSettings } from '../runtime/settings.ts';
import { withState } from '../runtime/state.ts';
import { printable } from '../server/log.ts';
import { suggest, unknown } from '../source/suggest.ts';
import { messageOf } from '../values/data-error.ts';
import { type Row, setField } from '../values/value.ts';
import { inspecting } from '../workspaces/inspect.ts';
import { Failure, type Globals, tell } from './command.ts';
import { Progress } from './progress.ts';
import { loadRevision } from './project.ts';

export async function run(
  options: Globals & { param?: string[]; input?: string; inspect?: string },
  name: string,
): Promise<void> {
  const revision = loadRevision(options);
  const workspace = revision.workspaces.get(workspaceName(name.replace(/^workspaces\/(.*)\.ya?ml$/, '$1')));
  if (!workspace) throw new Failure(unknown('workspace', name, revision.workspaces.keys()));
  const { settings, secrets, problems } = resolveSettings(revision.config, revision.root, process.env);
  if (!settings) throw new Failure('the settings are not valid', { problems });

  const uploads = new Uploads();
  const clean = (text: string) => printable(redact(uploads.plain(text), secrets));
  const progress = new Progress();
  const log: Log = {
    write(level, message) {
      progress.clear();
      tell(`${level}: ${clean(message)}`);
    },
  };
  const storeFolder = resolve(revision.root, settings.store);
  const connections = new Connections();
  const shared = makeServices(revision, settings, log, connections, localServer(storeFolder));
  const services = { ...shared, files: uploads.over(shared.files) };
  const params = parametersOf(
    workspace,
    options.param ?? [],
    [...builtInFolders, ...Object.keys(settings.folders), ...bucketNames(revision.config)],
    uploads,
  );
  const input = options.input === undefined ? undefined : inputOf(options.input, services, uploads);

  // A run that is interrupted removes the files that it had begun.
  const deadline = new Deadline(settings.limits.job);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => deadline.stop(abandoned()));
  try {
    await withState(storeFolder, needsOf(revision, workspace.name).remembering, async (states) => {
      // A look at one step changes nothing that is remembered.
      const lent = options.inspect === undefined ? states : new Map(states);
      const graph = options.inspect === undefined ? workspace.graph : inspecting(workspace.graph, options.inspect);
      const running = new Run({
        workspace: { ...workspace, graph },
        params,
        input,
        services,
        deadline,
        states: lent,
        source: 'command',
      });
      progress.follow(() => running.counts());
      const outcome = await running.start();
      if (!outcome.ok) throw outcome.failure;
      if (process.stdout.isTTY) progress.stop();
      await printAnswer(outcome.answer, options.json);
    });
  } catch (error) {
    if (error instanceof Failure) throw error;
    const failure = RunFailure.from(error);
    throw new Failure([clean(failure.describe()), ...Object.values(failure.trace())].join('\n'));
  } finally {
    progress.stop();
    stopIdleScripts();
    if (options.input === '-') process.stdin.destroy();
    await connections.close();
  }
}

function parametersOf(workspace: Runnable, assignments: string[], folders: string[], uploads: Uploads): Row {
  const given: Row = {};
  for (const assignment of assignments) {
    const [name = '', ...rest] = assignment.split('=');
    const value = rest.join('=');
    const parameter = workspace.parameters.get(name);
    if (!parameter)
      throw new Failure(`${workspace.name} has no parameter "${name}"${suggest(name, workspace.parameters.keys())}`);
    const isLocal = parameter.type === 'file' && !folders.includes(value.split('/')[0] ?? '');
    setField(given, name, isLocal ? localFile(value, uploads) : value);
  }
  try {
    return bindParameters(workspace, given, (name) => `the parameter "${name}"`);
  } catch (error) {
    throw new Failure(`${messageOf(error)}; give it as -p name=value`);
  }
}

function localFile(path: string, uploads: Uploads): string {
  if (!existsSync(path) || statSync(path).isDirectory()) throw new Failure(`there is no file ${path}`);
  return uploads.add(basename(path), resolve(path));
}

function inputOf(path: string, services: Services, uploads: Uploads): Input {
  return wholeRecords(
    path === '-' ? json.read(process.stdin, {}, services.limits) : readRecords(services, localFile(path, uploads), {}),
  );
}

async function printAnswer(answer: Answer, asJson = false): Promise<void> {
  const { body = '', format } = render(asJson ? { ...answer, format: json } : answer) ?? {};
  if (typeof body === 'string') process.stdout.write(body === '' || body.endsWith('\n') ? body : `${body}\n`);
  else if (body instanceof Uint8Array) process.stdout.write(body);
  else {
    await pipeline(body, process.stdout, { end: false });
    if (format === json) process.stdout.write('\n');
  }
  if (answer.status >= 400) throw new Failure(`the workspace answered with status ${answer.status}`);
}

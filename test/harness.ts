import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { Deadline } from '../src/pipeline/deadline.ts';
import { RunFailure } from '../src/pipeline/failure.ts';
import { bindParameters } from '../src/pipeline/parameters.ts';
import { render } from '../src/pipeline/render.ts';
import { Run } from '../src/pipeline/run.ts';
import { Loader } from '../src/project/load.ts';
import { scan } from '../src/project/scan.ts';
import { Connections } from '../src/runtime/connections.ts';
import { stopIdleScripts } from '../src/runtime/scripts.ts';
import { makeServices } from '../src/runtime/services.ts';
import { resolveSettings } from '../src/runtime/settings.ts';
import { ServerLog } from '../src/server/log.ts';
import { startServer } from '../src/server/server.ts';
import { headline } from '../src/source/problem.ts';
import { parseJson } from '../src/values/json.ts';

export const repository = fileURLToPath(new URL('..', import.meta.url));
export const command = join(repository, 'dist/millrace.js');
export const adminToken = 'the-admin-token-of-the-tests';
export const asAdmin = { authorization: `Bearer ${adminToken}` };

/** Removes the first line if it is empty, and the indentation that all lines share. */
export function dedent(source) {
  if (typeof source !== 'string' || !source.startsWith('\n')) return source;
  const indent = /^\n( *)/.exec(source)[1].length;
  return source.slice(1).replace(new RegExp(`^ {0,${indent}}`, 'gm'), '');
}

/** A project in a folder of its own, which is removed after the test. */
export function makeProject(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'millrace-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const project = {
    root,
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    /** A null removes the file. */
    write(changes) {
      for (const [name, content] of Object.entries(changes)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        if (content === null) rmSync(join(root, name), { recursive: true });
        else writeFileSync(join(root, name), dedent(content));
      }
    },
    load: (environment?) => new Loader(environment).load(scan(root)),
    /** Runs the built command. */
    cli(args, options = {}) {
      const { status, stdout, stderr } = spawnSync(process.execPath, [command, '-C', root, ...args], {
        encoding: 'utf8',
        maxBuffer: 2 ** 30,
        timeout: 60_000,
        killSignal: 'SIGKILL',
        ...options,
        env: { ...process.env, ...options.env },
      });
      return { status, stdout, stderr };
    },
  };
  project.write(files);
  return project;
}

/** The first line of each problem. */
export function problemsOf(files) {
  return makeProject(files).load().problems.map(headline);
}

/** Runs a workspace in this process. Gives `result` (its JSON, or else its text) and `answer`, or `error` and `failure`. */
export async function runWorkspace(yaml, { files = {}, params = {}, input, timeout = 20_000, variables = {} } = {}) {
  const project = makeProject({ ...files, 'workspaces/test/main.yaml': yaml });
  const { revision, problems } = project.load();
  if (!revision) throw new Error(problems.map(headline).join('\n'));
  const logged = [];
  const { settings } = resolveSettings(revision.config, project.root, variables);
  const connections = new Connections();
  onTestFinished(() => connections.close());
  onTestFinished(stopIdleScripts);
  const services = makeServices(revision, settings, { write: (_, message) => logged.push(message) }, connections);
  const workspace = revision.workspaces.get('test/main');
  try {
    const bound = bindParameters(workspace, params, (name) => name);
    const request = { workspace, params: bound, input, services, deadline: new Deadline(timeout), source: 'test' };
    const outcome = await new Run(request).start();
    if (!outcome.ok) throw outcome.failure;
    const { body, format } = render(outcome.answer) ?? {};
    const whole = typeof body === 'object' ? await text(body) : body;
    return { project, logged, answer: outcome.answer, result: format?.name === 'json' ? parseJson(whole, 256) : whole };
  } catch (error) {
    const failure = RunFailure.from(error);
    return { project, logged, failure, error: failure.describe() };
  }
}

function client(url) {
  /** `json` is sent as the body. The reply is read whole; its `json` is set if it is JSON. */
  async function request(line, { json, headers, ...options } = {}) {
    const [method, path] = line.startsWith('/') ? ['GET', line] : line.split(/ (.*)/);
    const sent = json === undefined ? {} : { body: JSON.stringify(json) };
    const type = json === undefined ? {} : { 'content-type': 'application/json' };
    const response = await fetch(url + path, { method, headers: { ...type, ...headers }, ...sent, ...options });
    const body = await response.text();
    const isJson = body !== '' && /[/+]json/.test(response.headers.get('content-type'));
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      text: body,
      json: isJson ? JSON.parse(body) : undefined,
    };
  }
  return { url, request };
}

/** Serves files, or a project, in this process and on a real socket, until the test ends. */
export async function serve(files, { variables = {}, environment, directory, clock } = {}) {
  const project = files.root ? files : makeProject(files);
  let output = '';
  const log = new ServerLog({ write: (lines) => (output += lines) });
  const server = await startServer({
    directory: directory ?? project.root,
    environment,
    clock,
    variables: { MILLRACE_ADMIN_TOKEN: adminToken, ...variables },
    port: 0,
    log,
  }).catch((error) => Promise.reject(new Error([error.message, ...(error.problems ?? []).map(headline)].join('\n'))));
  onTestFinished(() => server.stop(0));
  return {
    ...project,
    ...client(server.url),
    server,
    output() {
      log.flush();
      return output;
    },
    /** Writes the files, and waits until the server has applied them. */
    async edit(changes) {
      const before = server.reconciler.runtime.revision.id;
      project.write(changes);
      await expect.poll(() => server.reconciler.runtime.revision.id).not.toBe(before);
    },
  };
}

/** Serves with the built command, in a process of its own. */
export async function spawnServer(files, { args = [], env = {}, node = [] } = {}) {
  const project = files.root ? files : makeProject(files);
  const child = spawn(process.execPath, [...node, command, '-C', project.root, 'serve', '--port', '0', ...args], {
    env: { ...process.env, MILLRACE_ADMIN_TOKEN: adminToken, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'close');
  onTestFinished(() => child.kill('SIGKILL') && exited);
  let output = '';
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      output += chunk;
      const found = output.length < 100_000 && /"url":"([^"]+)"/.exec(output);
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(output)));
  });
  return { ...project, ...client(url), child, exited, output: () => output };
}

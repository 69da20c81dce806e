import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { asAdmin, makeProject, problemsOf, runWorkspace, serve } from '../../harness.ts';

const run = (code, input, more = '') =>
  runWorkspace(`steps:\n  - id: it\n    script: lib/it.ts\n${more}`, { input, files: { 'lib/it.ts': code } });
const isAlive = (pid) => existsSync(`/proc/${pid}/fd/0`);

test('a script may change, replace, drop or multiply a record, and big integers stay exact', async () => {
  const { result, logged } = await run(
    `export default async function (row: any) {
      console.log('saw', row.how);
      if (row.how === 'change') row.id += 1n;
      if (row.how === 'replace') return { at: new Date(0), gone: undefined };
      if (row.how === 'drop') return null;
      if (row.how === 'many') return (function* () { yield { n: 1 }; yield 2; })();
    }`,
    [{ how: 'change', id: 9007199254740993n }, { how: 'replace' }, { how: 'drop' }, { how: 'many' }],
  );
  expect(result).toEqual([
    { how: 'change', id: 9007199254740994n },
    { at: '1970-01-01T00:00:00.000Z' },
    { n: 1 },
    { value: 2 },
  ]);
  expect(logged).toEqual(['saw change', 'saw replace', 'saw drop', 'saw many']);
});

test('a throw rejects that record, with its code and the line of the script', async () => {
  const code = `export default (row: any) => {\n  if (row.n === 2) throw Object.assign(new Error('taken'), { code: 'conflict' });\n};`;
  const { result } = await run(code, [{ n: 1 }, { n: 2 }], '  - from: it.rejected\n    respond: {}');
  expect(result).toEqual([{ n: 2, error: { code: 'conflict', message: 'taken (lib/it.ts:2)', step: 'it' } }]);
  expect((await run(code, [{ n: 1 }, { n: 2 }])).error).toMatch(/main.yaml:3:5: step "it" failed on record 2.*taken/);
});

test('a script that ends its process, or cannot load, fails the run with the cause', async () => {
  expect((await run('export default () => process.exit(3)')).error).toContain(
    'lib/it.ts ended its process with code 3',
  );
  expect((await run('throw new Error("at load"); export default () => {}')).error).toContain('at load');
});

test('check reports a missing script, a syntax error in what it imports, and a missing export', () => {
  const files = { 'workspaces/a/b.yaml': 'steps:\n  - script: ./it.ts' };
  expect(problemsOf(files)).toEqual(['workspaces/a/b.yaml:2:13: error: there is no file workspaces/a/it.ts']);
  expect(
    problemsOf({
      ...files,
      'workspaces/a/it.ts': 'export { default } from "../../lib/x.ts"',
      'lib/x.ts': '// one\nconst = 1',
    }),
  ).toEqual([expect.stringMatching(/^lib\/x.ts:2:7: error: /)]);
  expect(problemsOf({ ...files, 'workspaces/a/it.ts': 'export const x = 1' })).toEqual([
    expect.stringContaining('export default'),
  ]);
});

test('an endpoint with a script runs on an engine, sees no secret, and follows an edit of an import', async () => {
  const server = await serve({
    'apis/a.yaml': 'security: public\nendpoints:\n  GET /it: { workspace: a/b }',
    'workspaces/a/b.yaml': 'parameters: { n: { type: integer, default: 2 } }\nsteps:\n  - script: lib/it.ts',
    'lib/it.ts': `import { factor } from './factor.ts';
      export default (_, { params, job }) => ({ n: params.n * factor, job: job.id, token: process.env.MILLRACE_ADMIN_TOKEN });`,
    'lib/factor.ts': 'export const factor = 3;',
  });
  expect((await server.request('/api/a/it')).json).toEqual([{ n: 6, job: 1 }]);
  await server.edit({ 'lib/factor.ts': 'export const factor = 5;' });
  expect((await server.request('/api/a/it')).json).toEqual([{ n: 10, job: 2 }]);
});

test('cancel ends a script in an endless loop, and the memory cap one that hoards, without harm to the engine', async () => {
  const server = await serve({
    'flow.config.yaml': 'engines: { one: { memory: 256MB } }',
    'workspaces/a/loop.yaml': 'steps:\n  - script: loop.ts',
    'loop.ts': 'export default () => { console.log("pid", process.pid); for (;;); };',
    'workspaces/a/hoard.yaml': 'steps:\n  - script: hoard.ts',
    'hoard.ts':
      'export default () => { const all = []; for (let i = 0; i < 100; i++) all.push(Buffer.alloc(2 ** 23, 1)); for (;;) all.length; };',
  });
  const ask = (line, json?) => server.request(line.replace(' /', ' /fmeapiv4/'), { headers: asAdmin, json });
  const { id } = (await ask('POST /jobs', { repository: 'a', workspace: 'loop' })).json;
  await expect.poll(async () => (await ask(`GET /jobs/${id}/log`)).text).toMatch(/pid \d+/);
  const [, pid] = /pid (\d+)/.exec((await ask(`GET /jobs/${id}/log`)).text);
  const engine = (await ask('GET /engines')).json.items[0].pid;
  expect((await ask(`POST /jobs/${id}/cancel`)).status).toBe(204);
  expect((await ask(`GET /jobs/${id}`)).json.status).toBe('cancelled');
  await expect.poll(() => isAlive(pid)).toBe(false);

  expect((await ask('POST /jobs/sync', { repository: 'a', workspace: 'hoard' })).json).toMatchObject({
    status: 'failure',
    statusMessage: expect.stringContaining('hoard.ts ran out of memory'),
  });
  expect((await ask('GET /engines')).json.items[0].pid).toBe(engine);
});

test('the command runs a script, and exits', () => {
  const project = makeProject({
    'workspaces/a/b.yaml': 'steps:\n  - script: it.js',
    'it.js': 'export default () => ({ ok: true })',
  });
  expect(project.cli(['run', 'a/b'], { timeout: 20_000 })).toMatchObject({ status: 0, stdout: '[{"ok":true}]\n' });
});

test('a script that ends its process takes what it started with it, and the run hears of it', async () => {
  const { error, logged } = await run(`import { spawn } from 'node:child_process';
    export default async () => {
      console.log(spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { stdio: 'inherit' }).pid);
      await new Promise(setImmediate);
      process.exit(3);
    };`);
  expect(error).toContain('ended its process with code 3');
  await expect.poll(() => isAlive(logged[0])).toBe(false);
});

test('what a script started ends when its engine is killed', async () => {
  const server = await serve({
    'flow.config.yaml': 'engines: { one: {} }',
    'apis/a.yaml': 'security: public\nendpoints:\n  GET /it: { workspace: a/b }',
    'workspaces/a/b.yaml': 'steps:\n  - script: it.ts',
    'it.ts': `import { spawn } from 'node:child_process';
      export default () => ({ engine: process.ppid, pid: spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)']).pid });`,
  });
  const [{ engine, pid }] = (await server.request('/api/a/it')).json;
  process.kill(engine, 'SIGKILL');
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('a package that greets its parent process does not disturb the run', async () => {
  const { result } = await run(`process.send?.('ready'); export default () => ({ ok: true });`);
  expect(result).toEqual([{ ok: true }]);
});

test('a script that logs much for each record loses no line, and one that floods is told so', async () => {
  const rows = Array.from({ length: 12 }, (_, n) => ({ n }));
  const logging = (lines) => `export default () => { for (let n = 0; n < ${lines}; n++) console.log(n); };`;
  expect((await run(logging(1000), rows)).logged).toHaveLength(12_000);
  expect((await run(logging(20_000))).logged.at(-1)).toContain('some lines are dropped');
});

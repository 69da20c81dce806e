import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { asAdmin, makeProject, problemsOf, serve, spawnServer } from '../harness.ts';

const variables = { ANA: 'ana-token-that-is-long-enough', BEN: 'ben-token-that-is-long-enough' };
const as = (name) => ({ authorization: `Bearer ${variables[name]}` });
const users = `
    users:
      ana: { token: "\${{ secrets.ANA }}" }
      ben: { token: "\${{ secrets.BEN }}", roles: [operator] }`;
const echo = 'steps:\n  - set: { seen: true }\n';
/** A queue that no engine serves, so its jobs stay queued. */
const parked = `queues: { slow: { engines: { match: "engine.name == 'none'" } } }`;
const jobsOf = async (server, query = '') =>
  (await server.request(`/fmeapiv4/jobs?${query}`, { headers: asAdmin })).json;

async function resultOf(server, accepted, headers = {}) {
  const path = new URL(accepted.json.resultUrl).pathname;
  await expect.poll(async () => (await server.request(path, { headers })).status).not.toBe(202);
  return server.request(path, { headers });
}

describe('an async endpoint', () => {
  test('guarantee 4: answers 202, and its result goes only to its submitter or an admin', async () => {
    const server = await serve(
      {
        'flow.config.yaml': users,
        'workspaces/a/echo.yaml': echo,
        'apis/a.yaml': 'async: true\nendpoints:\n  POST /e: { workspace: a/echo }',
      },
      { variables },
    );
    const accepted = await server.request('POST /api/a/e', {
      body: '{"id":9007199254740993}',
      headers: { ...as('ANA'), 'content-type': 'application/json' },
    });
    const { id } = accepted.json;
    expect(id).toMatch(/^[\da-f]{32}$/);
    expect(accepted).toMatchObject({
      status: 202,
      headers: { location: `${server.url}/api/status/${id}` },
      json: {
        status: 'queued',
        statusUrl: `${server.url}/api/status/${id}`,
        resultUrl: `${server.url}/api/result/${id}`,
      },
    });
    expect(await resultOf(server, accepted, as('ANA'))).toMatchObject({
      status: 200,
      text: '[{"id":9007199254740993,"seen":true}]',
    });
    expect((await server.request(`/api/status/${id}`, { headers: asAdmin })).json.status).toBe('success');
    for (const part of ['status', 'result']) {
      for (const headers of [as('BEN'), {}])
        expect((await server.request(`/api/${part}/${id}`, { headers })).status).toBe(404);
    }
    expect((await jobsOf(server)).items).toMatchObject([
      { runtimeUsername: 'ana', status: 'success', workspace: 'echo' },
    ]);
  });

  test('keeps the status and problem of a run that fails, and forgets a result when it expires', async () => {
    const server = await serve({
      'workspaces/a/no.yaml': 'steps:\n  - fail: { status: 409, message: sold out }',
      'workspaces/a/bug.yaml': 'steps:\n  - split: secretField',
      'apis/a.yaml': `
        security: public
        async: true
        endpoints:
          POST /no: { workspace: a/no }
          POST /bug: { workspace: a/bug }
          POST /brief: { workspace: a/no, async: { keep: 200ms } }`,
    });
    expect(await resultOf(server, await server.request('POST /api/a/no'))).toMatchObject({
      status: 409,
      json: { detail: 'sold out' },
    });
    const bug = await resultOf(server, await server.request('POST /api/a/bug'));
    expect(bug.status).toBe(500);
    expect(bug.text).not.toMatch(/secretField|yaml/);
    const { id } = (await server.request('POST /api/a/brief')).json;
    await expect.poll(async () => (await server.request(`/api/result/${id}`)).status).toBe(404);
  });

  test('carries large tables, uploads and results through the store, and refuses a bad row at once', async () => {
    const server = await serve({
      'workspaces/a/echo.yaml': echo,
      'workspaces/a/file.yaml': 'parameters: { sheet: { type: file } }\nsteps:\n  - read: ${{ params.sheet }}',
      'apis/a.yaml': `
        security: public
        async: true
        endpoints:
          POST /table:
            body: { contentType: text/csv, columns: { n: integer } }
            workspace: a/echo
          POST /file:
            body: { contentType: multipart/form-data }
            workspace: a/file`,
    });
    const table = `n,pad\n${Array.from({ length: 60_000 }, (_, n) => `${n},${'x'.repeat(80)}\n`).join('')}`;
    const headers = { 'content-type': 'text/csv', accept: 'application/x-ndjson' };
    const lines = (await resultOf(server, await server.request('POST /api/a/table', { body: table, headers }))).text
      .trim()
      .split('\n');
    expect(lines).toHaveLength(60_000);
    expect(JSON.parse(lines.at(-1))).toMatchObject({ n: 59_999, seen: true });
    expect(await server.request('POST /api/a/table', { body: `${table}x,y\n`, headers })).toMatchObject({
      status: 400,
    });

    const form = new FormData();
    form.set('sheet', new Blob(['a,b\n1,2\n']), 'prices.csv');
    expect((await resultOf(server, await server.request('POST /api/a/file', { body: form }))).json).toEqual([
      { a: '1', b: '2' },
    ]);
    expect((await jobsOf(server)).totalCount).toBe(2);
  });

  test('purges the cache when its write has ended', async () => {
    const server = await serve({
      'workspaces/a/echo.yaml': echo,
      'apis/a.yaml':
        'security: public\nendpoints:\n  GET /e: { workspace: a/echo, cache: 1h }\n  POST /e: { workspace: a/echo, async: true, queue: slow }',
      'flow.config.yaml': parked,
    });
    const cached = async () => (await server.request('/api/a/e')).headers['x-cache'];
    const accepted = await server.request('POST /api/a/e');
    expect([await cached(), await cached()]).toEqual(['MISS', 'HIT']);
    await server.edit({ 'flow.config.yaml': 'queues: { slow: {} }' });
    await resultOf(server, accepted);
    await expect.poll(cached).toBe('MISS');
  });
});

describe('an endpoint with a queue', () => {
  const files = {
    'workspaces/a/echo.yaml': echo,
    'apis/a.yaml': `
      security: public
      endpoints:
        POST /now: { workspace: a/echo, queue: Default }
        POST /late: { workspace: a/echo, queue: slow, timeout: 200ms }
        POST /left: { workspace: a/echo, queue: slow }
        POST /async: { workspace: a/echo, queue: slow, async: true }`,
    'flow.config.yaml': parked,
  };

  test('answers with its job’s result, counts the queue against its timeout, and cancels for a caller who leaves', async () => {
    const server = await serve(files);
    expect(await server.request('POST /api/a/now', { json: { n: 1 }, headers: { accept: 'text/csv' } })).toMatchObject({
      status: 200,
      text: expect.stringMatching(/^n,seen\r?\n1,true/),
    });
    expect((await server.request('POST /api/a/late')).status).toBe(504);
    const leaving = new AbortController();
    const left = server.request('POST /api/a/left', { signal: leaving.signal }).catch(() => {});
    await expect.poll(async () => (await jobsOf(server, 'status=queued')).totalCount).toBe(1);
    leaving.abort();
    await left;
    await expect
      .poll(async () => (await jobsOf(server)).items.map(({ status }) => status))
      .toEqual(['cancelled', 'failure', 'success']);
  });

  test('runs the revision that it was submitted under, across an edit and a restart', async () => {
    const first = await serve({
      ...files,
      'workspaces/a/echo.yaml': 'steps:\n  - read: resources/v.csv',
      'resources/v.csv': 'v\nold\n',
    });
    const accepted = await first.request('POST /api/a/async');
    await first.server.stop();
    first.write({
      'flow.config.yaml': 'queues: { slow: {} }',
      'workspaces/a/echo.yaml': echo,
      'resources/v.csv': null,
    });
    expect((await resultOf(await serve(first), accepted)).json).toEqual([{ v: 'old' }]);
  });

  test('names a queue that exists', () => {
    expect(problemsOf({ ...files, 'flow.config.yaml': 'queues: { slwo: {} }' })[0]).toMatch(
      /unknown queue "slow"; did you mean "slwo"/,
    );
  });
});

describe('the store of a server', () => {
  const api =
    'security: public\nendpoints:\n  GET /ping: { respond: { body: pong } }\n  POST /e: { workspace: a/echo, async: true }\n';
  const files = { 'apis/a.yaml': api, 'workspaces/a/echo.yaml': echo };

  test('serves the last good revision after a restart on broken files, and brings back no revoked user', async () => {
    const first = await serve(
      { ...files, 'apis/b.yaml': 'endpoints:\n  GET /me: { respond: {} }', 'flow.config.yaml': users },
      { variables },
    );
    first.write({ 'apis/a.yaml': 'endpoints: [', 'flow.config.yaml': users.replace(/ +ana.*\n/, '') });
    await expect.poll(async () => (await first.request('/api/b/me', { headers: as('ANA') })).status).toBe(401);
    await first.server.stop();
    first.write({ 'flow.config.yaml': 'users: [' });

    const second = await serve(first, { variables });
    expect((await second.request('/api/a/ping')).text).toBe('pong');
    expect(second.output()).toMatch(/apis\/a.yaml:1:\d+: error.*serving the last good revision/s);
    expect((await second.request('/api/b/me', { headers: as('ANA') })).status).toBe(401);
    expect((await second.request('/api/b/me', { headers: as('BEN') })).status).toBe(200);
    await second.edit({ 'apis/a.yaml': api.replace('pong', 'mended'), 'flow.config.yaml': '' });
    expect((await second.request('/api/a/ping')).text).toBe('mended');
  });

  test('guarantee 15: refuses a second server', async () => {
    const first = await spawnServer(files);
    const second = first.cli(['serve', '--port', '0'], { timeout: 20_000 });
    expect(second).toMatchObject({ status: 1, stderr: expect.stringMatching(/another (?:millrace )?server/i) });
    expect((await first.request('POST /api/a/e')).status).toBe(202);
  });

  test('guarantee 22: a store that is away gives 503, leaves other endpoints alone, and comes back by itself', async () => {
    const server = await serve({
      ...files,
      'flow.config.yaml': 'store: blocked/store',
      blocked: 'a file, not a folder',
    });
    expect(await server.request('POST /api/a/e')).toMatchObject({
      status: 503,
      headers: { 'retry-after': expect.any(String) },
    });
    expect((await server.request('/api/a/ping')).status).toBe(200);
    server.write({ blocked: null });
    expect((await resultOf(server, await server.request('POST /api/a/e'))).status).toBe(200);
  });

  test('guarantee 22: a really full disk gives 503, acknowledges nothing, and recovers', async ({ skip }) => {
    const project = makeProject({ ...files, 'flow.config.yaml': 'store: disk/store' });
    mkdirSync(project.path('disk'));
    try {
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', project.path('disk')], { stdio: 'ignore' });
    } catch {
      skip('only root may mount a small disk');
    }
    onTestFinished(() => void execFileSync('umount', ['-l', project.path('disk')]));
    const server = await spawnServer(project);
    const accepted = [await server.request('POST /api/a/e')];
    expect(() => writeFileSync(project.path('disk/filler'), Buffer.alloc(5 * 2 ** 20))).toThrow(/ENOSPC/);
    const submit = () => server.request('POST /api/a/e', { json: { pad: 'x'.repeat(20_000) } });
    let reply = await submit();
    for (; reply.status === 202; reply = await submit()) accepted.push(reply);
    expect(reply).toMatchObject({ status: 503, headers: { 'retry-after': expect.any(String) } });
    expect((await server.request('/api/a/ping')).status).toBe(200);

    rmSync(project.path('disk/filler'));
    accepted.push(await server.request('POST /api/a/e'));
    for (const one of accepted) expect((await resultOf(server, one)).status).toBe(200);
    expect((await jobsOf(server)).totalCount).toBe(accepted.length);
  });

  test('guarantee 22: a full queue gives 503, and failures in a flood leave a capped number of records', async () => {
    const server = await serve({
      'flow.config.yaml': `${parked}\nlimits: { queuedJobs: 2 }`,
      'workspaces/a/bug.yaml': 'steps:\n  - split: lines',
      'apis/a.yaml':
        'security: public\nendpoints:\n  GET /bug: { workspace: a/bug }\n  POST /e: { workspace: a/bug, async: true, queue: slow }',
    });
    const replies = [];
    for (let count = 0; count < 3; count++) replies.push(await server.request('POST /api/a/e'));
    expect(replies.map(({ status }) => status)).toEqual([202, 202, 503]);
    expect(replies[2].json.detail).toContain('limits.queuedJobs');
    for (let count = 0; count < 130; count++) await server.request('/api/a/bug');
    await expect.poll(async () => (await jobsOf(server, 'status=failure')).totalCount).toBe(100);
  });

  test('guarantee 23: a caller whose job outlasts the grace is told so, and the job is handed back', async () => {
    const first = await serve({
      ...files,
      'workspaces/a/echo.yaml': 'steps:\n  - script: wait.ts',
      'wait.ts': 'export default () => new Promise(() => {});',
    });
    const waiting = first.request('POST /fmeapiv4/jobs/sync', {
      json: { repository: 'a', workspace: 'echo' },
      headers: asAdmin,
    });
    await expect.poll(async () => (await jobsOf(first, 'status=running')).totalCount).toBe(1);
    await first.server.stop(3100);
    expect((await waiting).status).toBe(503);
    expect((await jobsOf(await serve(first), 'status=queued&status=running')).totalCount).toBe(1);
  });

  test('forgets jobs once history.keep has passed', async () => {
    const server = await serve({ ...files, 'flow.config.yaml': 'history: { keep: 1s }' });
    await server.request('POST /fmeapiv4/jobs/sync', {
      json: { repository: 'a', workspace: 'echo' },
      headers: asAdmin,
    });
    await expect.poll(async () => (await jobsOf(server)).totalCount).toBe(0);
  });

  test('guarantee 6: holds no secret, even one that a job logs and fails with', async () => {
    const secret = 'planted-9f3c1b7e5a';
    const project = {
      'flow.config.yaml': 'vars:\n  key: ${{ secrets.KEY }}',
      'workspaces/a/echo.yaml':
        'parameters: { p: { required: false } }\nsteps:\n  - log: uses ${{ vars.key }}\n  - fail: bad ${{ vars.key }}',
      'apis/a.yaml': `${api}  GET /e: { workspace: a/echo }`,
    };
    const server = await serve(project, { variables: { KEY: secret } });
    await resultOf(server, await server.request('POST /api/a/e'));
    await server.request('/api/a/e');
    await expect.poll(async () => (await jobsOf(server, 'status=failure')).totalCount).toBe(2);
    expect((await server.request('/fmeapiv4/jobs/1/log', { headers: asAdmin })).text).toContain('uses ***');
    await server.server.stop();
    const kept = readdirSync(server.path('.flow'), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    for (const { parentPath, name } of kept)
      expect(readFileSync(join(parentPath, name)).includes(secret), name).toBe(false);
    expect(server.output()).not.toContain(secret);
    expect(
      problemsOf({
        ...project,
        'apis/a.yaml': 'endpoints:\n  GET /e: { workspace: a/echo, with: { p: "${{ vars.key }}" } }',
      }),
    ).toEqual([expect.stringContaining('vars.key holds a secret')]);
  });

  test('guarantee 23: on SIGTERM, finishes the running job and hands back the queued one', async () => {
    const first = await spawnServer({
      ...files,
      'flow.config.yaml': 'engines: { one: { concurrency: 1 } }',
      'workspaces/a/echo.yaml': 'steps:\n  - script: wait.ts',
      'wait.ts': `
        import { appendFileSync, existsSync } from 'node:fs';
        export default async () => {
          appendFileSync('started', 'x');
          while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 10));
        };`,
    });
    const accepted = [await first.request('POST /api/a/e'), await first.request('POST /api/a/e')];
    await expect.poll(() => existsSync(first.path('started'))).toBe(true);
    first.child.kill('SIGTERM');
    await expect.poll(async () => (await first.request('/readyz')).status).toBe(503);
    first.write({ go: '' });
    expect(await first.exited).toEqual([0, null]);
    expect(first.read('started')).toBe('x');
    const second = await spawnServer(first);
    for (const one of accepted) expect((await resultOf(second, one)).status).toBe(200);
    expect(second.read('started')).toBe('xx');
  });
});

import { expect, test } from 'vitest';
import { serve } from '../harness.ts';

const project = {
  'workspaces/t/rows.yaml': `
    parameters: { count: { type: integer, default: 2 } }
    steps: [clone: { count: "\${{ params.count }}", as: n }]`,
  'workspaces/t/csv.yaml': 'steps: [create: [{ a: "=1+1" }], respond: { format: csv }]',
  'workspaces/t/broken.yaml': 'steps: [create: [{ a: private }], set: { b: "${{ row.a * 2 }}" }]',
  'workspaces/t/refuse.yaml': 'steps: [fail: { status: 409, message: It exists }]',
  'workspaces/t/todo.yaml': 'steps: [todo: Write it]',
  'workspaces/t/endless.yaml': 'steps: [clone: 1000000000000, filter: "false"]',
  'apis/a.yaml': `
    security: public
    endpoints:
      GET /rows:
        query: { count: { type: integer } }
        workspace: t/rows
      GET /csv: { workspace: t/csv }
      GET /declared: { workspace: t/rows, responses: { 200: { contentType: text/csv } } }
      GET /text: { respond: { status: 201, body: größe, headers: { X-Note: "a\\r\\nb" } } }
      GET /page: { respond: { body: <p>Hello</p> }, responses: { 200: { contentType: text/html } } }
      GET /empty: { respond: {} }
      GET /status/{code}:
        path: { code: { type: integer } }
        respond: { status: "\${{ request.path.code }}", body: text }
      GET /broken: { workspace: t/broken }
      GET /refuse: { workspace: t/refuse }
      GET /todo: { workspace: t/todo }
      GET /unassigned:
      GET /slow: { workspace: t/endless, timeout: 50ms }
      GET /endless: { workspace: t/endless }`,
};

test('a manual response is text, a sandboxed page or nothing', async () => {
  const { request } = await serve(project);
  expect(await request('/api/a/text')).toMatchObject({
    status: 201,
    text: 'größe',
    headers: { 'content-type': 'text/plain; charset=utf-8', 'x-note': 'a%0D%0Ab' },
  });
  expect((await request('/api/a/page')).headers).toMatchObject({
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': 'sandbox',
  });
  expect(await request('/api/a/empty')).toMatchObject({ status: 200, text: '' });
  for (const status of [204, 205, 304]) {
    const { headers, ...reply } = await request(`/api/a/status/${status}`);
    expect(reply).toMatchObject({ status, text: '' });
    expect(headers['content-length'] ?? '0').toBe('0');
  }
});

test("the format is the workspace's, else the caller's, else the declared one, else JSON", async () => {
  const { request } = await serve(project);
  const get = (path: string, accept: string) => request(`/api/a${path}`, { headers: { accept } });
  for (const [path, accept, type] of [
    ['/rows', 'text/csv', 'text/csv; charset=utf-8'],
    ['/rows', 'application/json;q=0.5, application/x-ndjson', 'application/x-ndjson'],
    ['/rows', 'text/csv;q=0', 'application/json'],
    ['/rows', 'text/html,application/xml;q=0.9,*/*;q=0.8', 'application/json'],
    ['/rows', 'image/png', 'application/json'],
    ['/csv', 'application/json', 'text/csv; charset=utf-8'],
    ['/declared', '*/*', 'text/csv; charset=utf-8'],
  ])
    expect((await get(path, accept)).headers['content-type'], accept).toBe(type);
  expect(await get('/rows', 'text/csv')).toMatchObject({
    text: expect.stringMatching(/^n\r?\n0\r?\n1\r?\n$/),
    headers: { vary: 'accept' },
  });
});

test('an answer is compressed if it is large and the caller takes gzip', async () => {
  const { request } = await serve(project);
  for (const [count, accepted, encoding] of [
    [2, 'gzip', undefined],
    [500, 'br, gzip', 'gzip'],
    [500, 'gzip;q=0', undefined],
    [5000, 'gzip', 'gzip'],
    [500_000, 'gzip', 'gzip'],
  ]) {
    const { headers, json } = await request(`/api/a/rows?count=${count}`, { headers: { 'accept-encoding': accepted } });
    expect([headers['content-encoding'], json.length]).toEqual([encoding, count]);
    if (encoding) expect(headers.vary).toBe('accept, accept-encoding');
  }
});

test('a failed run tells the caller an id, and the log the step and its line', async () => {
  const { request, output } = await serve(project);
  const { status, json, text } = await request('/api/a/broken');
  expect(status).toBe(500);
  expect(text).not.toMatch(/private|workspaces|row\.a/);
  expect(
    output()
      .split('\n')
      .find((line) => line.includes(json.instance)),
  ).toContain('workspaces/t/broken.yaml:1:');
  expect(await request('/api/a/refuse')).toMatchObject({
    status: 409,
    json: { title: 'Conflict', detail: 'It exists' },
  });
});

test('an unwritten endpoint answers 501, and a run past its timeout 504', async () => {
  const { request } = await serve(project);
  for (const path of ['todo', 'unassigned']) expect((await request(`/api/a/${path}`)).json.status).toBe(501);
  expect((await request('/api/a/slow')).json).toMatchObject({ status: 504, detail: expect.stringContaining('50ms') });
});

test('limits: past limits.runs the answer is 503, until a caller leaves', async () => {
  const { request, server } = await serve({ ...project, 'flow.config.yaml': 'limits: { runs: 1 }' });
  const leaving = new AbortController();
  request('/api/a/endless', { signal: leaving.signal }).catch(() => {});
  await expect.poll(() => server.reconciler.runtime.runs.active).toBe(1);
  expect(await request('/api/a/rows')).toMatchObject({
    status: 503,
    headers: { 'retry-after': '1' },
    json: { detail: expect.stringContaining('limits.runs') },
  });
  leaving.abort();
  await expect.poll(async () => (await request('/api/a/rows')).status).toBe(200);
});

test('server.checkResponses fails an answer that does not match its schema, of any size', async () => {
  const rows = (response: string) =>
    `{ workspace: t/rows, query: { count: { type: integer } }, responses: { 2XX: ${response} } }`;
  const { request, edit, output } = await serve({
    ...project,
    'apis/a.yaml': `
      security: public
      schemas: { Row: { type: object, properties: { n: { maximum: 600000 } } } }
      endpoints:
        GET /manual: { respond: { body: { n: 999999 } }, responses: { 200: { schema: Row } } }
        GET /list: ${rows('{ schema: { type: array, items: { $ref: Row } } }')}
        GET /one: ${rows('{ schema: Row }')}
        GET /table: ${rows('{ schema: Row, contentType: text/csv }')}
        GET /text: ${rows('{ schema: { type: string }, contentType: text/csv }')}`,
  });
  expect((await request('/api/a/manual')).status).toBe(200);
  await edit({ 'flow.config.yaml': 'server: { checkResponses: true }' });
  expect((await request('/api/a/manual')).status).toBe(500);
  expect(output()).toContain('body.n must be <= 600000');
  for (const count of [2, 500_000]) {
    for (const [path, status] of Object.entries({ list: 200, one: 500, table: 200, text: 200 }))
      expect((await request(`/api/a/${path}?count=${count}`)).status, `${path} ${count}`).toBe(status);
  }
  await expect(request('/api/a/list?count=700000')).rejects.toThrow();
});

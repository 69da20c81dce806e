import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { as, manageable } from './project.ts';

const patiently = { timeout: 20_000 };

test('the version, engines, queues, repositories and workspaces are as FME clients expect', async () => {
  const { v4, request, run, park } = await manageable();
  await run('greet', { name: 'Ana' });
  await park();
  expect((await request('/fmeinfo/version', { headers: as('viewer') })).json.buildNumber).toBeGreaterThanOrEqual(
    26_018,
  );
  expect((await v4('/engines')).json.items).toMatchObject([{ name: 'main', state: 'idle', currentJobID: -1 }]);
  expect((await v4('/queues')).json.items).toContainEqual(expect.objectContaining({ name: 'parked', queued: 1 }));
  expect((await v4('/repositories/shop')).json.workspaceCount).toBe(2);
  expect((await v4('/workspaces?repository=shop')).json.items).toMatchObject([
    { name: 'greet', title: 'Greeting', totalRuns: 1 },
    { name: 'refuse', totalRuns: 0, averageCpuTime: 0 },
  ]);
  expect((await v4('/workspaces/shop/greet.fmw/parameters')).json).toMatchObject([
    { name: 'name', type: 'text', prompt: 'Who', required: true },
    { name: 'times', type: 'number', required: false, defaultValue: 2, minimum: 1 },
  ]);
});

test("APIs are listed with their endpoints' statuses, and a purge empties their cache", async () => {
  const { v4, request } = await manageable();
  expect((await v4('/apis?owner=SAL')).json).toMatchObject({
    items: [{ namespace: 'shop', endpoints: [{ status: 'assigned' }, { status: 'unassigned' }] }],
    unusedWorkspaces: ['files/count', 'shop/refuse'],
  });
  expect((await v4('/apis/shop')).json.endpoints[0].changed).toMatch(/^\d{4}-/);
  const cache = async () => (await request('/api/shop/items/a')).headers['x-cache'];
  const purge = async (query) => (await v4(`DELETE /apis/shop/cache${query}`, { role: 'operator' })).status;
  await cache();
  expect([await purge(''), await cache()]).toEqual([204, 'MISS']);
  expect([await purge('?endpoint=GET /later'), await cache()]).toEqual([204, 'HIT']);
  expect([await purge('?endpoint=GET /items/{name}'), await cache()]).toEqual([204, 'MISS']);
  expect(await purge('?endpoint=GET /none')).toBe(404);
});

test('the log of several APIs reads as one', async () => {
  const { v4, request } = await manageable();
  for (const path of ['/api/shop/later', '/api/ping/']) await request(path);
  const requests = async (path) => (await v4(path)).json.items.flatMap((line) => (line.status ? line.api : []));
  await expect.poll(() => requests('/logs?api=shop&api=ping'), patiently).toEqual(['shop', 'ping']);
  expect(await requests('/apis/ping/log')).toEqual(['ping']);
});

test("the revision has git's commit, and the problems of an edit that was not applied", async () => {
  const { v4, write } = await manageable();
  const [loose, packed] = ['a'.repeat(40), 'b'.repeat(40)];
  write({ '.git/HEAD': 'ref: refs/heads/main\n', '.git/packed-refs': `${packed} refs/heads/main\n` });
  expect((await v4('/revision')).json.commit).toBe(packed);
  write({ '.git/refs/heads/main': `${loose}\n`, 'apis/ping.yaml': 'titel: Ping\n' });
  const problem = expect.objectContaining({ file: 'apis/ping.yaml', severity: 'error', source: 'titel: Ping' });
  await expect.poll(async () => (await v4('/revision')).json.problems, patiently).toContainEqual(problem);
  expect((await v4('/revision')).json.commit).toBe(loose);
});

test('metrics count by endpoint, never by path, and forget a removed endpoint', async () => {
  const { request, run, edit } = await manageable();
  for (const path of ['/api/shop/items/Ana', '/api/shop/items/Ana', '/api/ping/', '/Ana']) await request(path);
  await run('greet', { name: 'Ana' });
  const scrape = async () => (await request('/metrics', { headers: as('viewer') })).text;
  const items = 'api="shop",endpoint="GET /items/{name}"';
  const text = await scrape();
  expect(text).toContain(`millrace_requests_total{${items},status="200"} 2\n`);
  expect(text).toContain(`millrace_request_duration_seconds_bucket{${items},le="+Inf"} 2\n`);
  expect(text).toContain(`millrace_cache_hits_total{${items}} 1\n`);
  expect(text).toMatch(/^millrace_jobs_ended_total\{queue="\w+",status="success"\} 1$/m);
  expect(text).not.toContain('Ana');
  await edit({ 'apis/ping.yaml': null });
  expect(await scrape()).not.toContain('api="ping"');
  expect(await scrape()).toContain(`millrace_requests_total{${items},status="200"} 2\n`);
});

test('an independent validator accepts the OpenAPI document, which says how to page jobs', async () => {
  const { v4 } = await manageable();
  const { json } = await v4('/openapi.json');
  const validator = new Validator();
  expect(await validator.validate(json)).toEqual({ valid: true });
  const { operationId, parameters, responses } = validator.resolveRefs().paths['/jobs'].get;
  expect(operationId).toBe('listJobs');
  expect(parameters.find(({ name }) => name === 'limit').schema).toMatchObject({ type: 'integer', default: 100 });
  expect(parameters.map(({ name }) => name)).toContain('offset');
  const { totalCount, items } = responses[200].content['application/json'].schema.properties;
  expect([totalCount.type, items.items.properties.id.type]).toEqual(['integer', 'integer']);
});

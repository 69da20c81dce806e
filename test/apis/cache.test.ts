import { expect, test } from 'vitest';
import { asAdmin, dedent, serve } from '../harness.ts';

const api = dedent(`
  security: public
  cache: 1h
  endpoints:
    GET /items:
      query: { size: { type: integer } }
      workspace: t/items
    GET /other: { respond: { body: "\${{ uuid() }}" } }
    GET /fresh: { cache: false, respond: { body: "\${{ uuid() }}" } }
    GET /brief: { cache: 20ms, respond: { body: "\${{ uuid() }}" } }
    GET /missing: { respond: { status: 404, body: "\${{ uuid() }}" } }
    GET /cookie: { respond: { headers: { Set-Cookie: a=1 }, body: "\${{ uuid() }}" } }
    GET /me: { security: authenticated, respond: { body: "\${{ request.user.name }}" } }
    GET /closed: { security: { users: [ana] }, rateLimit: { requests: 2, per: 1h }, respond: { body: closed } }
    GET /slow: { workspace: t/slow }
    POST /all: { respond: {} }
    POST /some: { respond: {}, purges: [GET /items] }
    POST /refused: { respond: { status: 409 } }
`);
const items = dedent(`
  parameters: { size: { type: integer, default: 1 } }
  steps:
    - read: resources/items.csv
    - clone: \${{ params.size }}
    - set: { run: "\${{ uuid() }}" }
`);
const project = {
  'flow.config.yaml': 'users: { ana: { token: "${{ secrets.ANA }}" } }\nlimits: { cache: 100KB }',
  '.env': 'ANA=the-token-that-ana-uses',
  'apis/a.yaml': api,
  'resources/items.csv': 'code\nA\n',
  'workspaces/t/items.yaml': items,
  'workspaces/t/slow.yaml': 'steps: [log: ran, clone: 1000000, aggregate: { fields: { n: { count: "*" } } }]',
};
const asAna = { authorization: 'Bearer the-token-that-ana-uses' };

async function start() {
  const served = await serve(project);
  const get = (path: string, headers = {}) => served.request(`/api/a${path}`, { headers });
  const state = async (path: string, headers = {}) => (await get(path, headers)).headers['x-cache'];
  return { ...served, get, state };
}

test('a second request is a hit, with a tag that earns 304', async () => {
  const { get, state, request } = await start();
  const first = await get('/items');
  const { etag } = first.headers;
  expect(first.headers['x-cache']).toBe('MISS');
  expect(await get('/items?undeclared=1')).toMatchObject({ text: first.text, headers: { etag, 'x-cache': 'HIT' } });
  expect(await get('/items', { 'if-none-match': `"old", ${etag}` })).toMatchObject({ status: 304, headers: { etag } });
  expect((await get('/items', { 'if-none-match': '"old"' })).status).toBe(200);
  expect((await request('HEAD /api/a/items')).headers['x-cache']).toBe('HIT');
  expect(await state('/fresh')).toBeUndefined();
  const { text } = await get('/brief');
  await expect.poll(async () => (await get('/brief')).text).not.toBe(text);
});

test('guarantee 3: the guards come first, no answer reaches another caller, and only 2xx is kept', async () => {
  const { get, state } = await start();
  expect(await get('/closed', asAna)).toMatchObject({ status: 200, headers: { 'cache-control': 'private' } });
  expect((await get('/closed')).status).toBe(401);
  expect(await state('/closed', asAna)).toBe('HIT');
  expect((await get('/closed', asAna)).status).toBe(429);
  expect([(await get('/me', asAna)).text, (await get('/me', asAdmin)).text]).toEqual(['ana', 'admin']);
  await get('/items');
  expect([await state('/items?size=2'), await state('/items', { accept: 'text/csv' })]).toEqual(['MISS', 'MISS']);
  for (const path of ['/missing', '/cookie']) expect((await get(path)).text).not.toBe((await get(path)).text);
});

test('concurrent misses share one run', async () => {
  const { get, output } = await start();
  const replies = await Promise.all(Array.from({ length: 10 }, () => get('/slow')));
  expect(replies.map(({ json }) => json)).toEqual(Array(10).fill([{ n: 1_000_000 }]));
  expect(output().match(/"ran"/g)).toHaveLength(1);
});

test('limits: the cache forgets its oldest answers, and never keeps a very large one', async () => {
  const { get, state } = await start();
  for (let size = 100; size < 130; size++) await get(`/items?size=${size}`);
  expect([await state('/items?size=129'), await state('/items?size=100')]).toEqual(['HIT', 'MISS']);
  for (const size of [500, 500, 5000, 5000])
    expect(await get(`/items?size=${size}`)).toMatchObject({ json: { length: size }, headers: { 'x-cache': 'MISS' } });
});

test('a successful write purges its API, or the endpoints that it lists', async () => {
  const { state, request } = await start();
  const states = async () => [await state('/items'), await state('/other')];
  await states();
  for (const [path, after] of Object.entries({
    refused: ['HIT', 'HIT'],
    some: ['MISS', 'HIT'],
    all: ['MISS', 'MISS'],
  })) {
    await request(`POST /api/a/${path}`);
    expect(await states(), path).toEqual(after);
  }
});

test('a change of workspace, resource, TTL or path purges, and an unrelated edit does not', async () => {
  const { state, edit } = await start();
  await state('/items');
  for (const [change, after] of [
    [{ 'resources/other.csv': 'a\n', 'apis/b.yaml': 'title: B', 'apis/a.yaml': `${api}  GET /new:\n` }, 'HIT'],
    [{ 'flow.config.yaml': 'limits: { cache: 100KB }' }, 'HIT'],
    [{ 'workspaces/t/items.yaml': `${items}  - limit: 5\n` }, 'MISS'],
    [{ 'resources/items.csv': 'code\nB\n' }, 'MISS'],
    [{ 'apis/a.yaml': api.replace('cache: 1h', 'cache: 2h') }, 'MISS'],
  ]) {
    await edit(change);
    expect(await state('/items'), JSON.stringify(change)).toBe(after);
  }
  await edit({ 'apis/a.yaml': api.replaceAll('GET /items', 'GET /things') });
  expect(await state('/things')).toBe('MISS');
});

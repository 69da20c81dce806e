import fc from 'fast-check';
import { expect, test } from 'vitest';
import { problemsOf, serve } from '../harness.ts';

/** An API whose endpoints answer with their own key and their path's values. */
function echoing(keys: string[]) {
  const endpoints = keys.map((key) => [
    key,
    { respond: { headers: { 'x-key': key }, body: { key, path: '${{ request.path }}' } } },
  ]);
  return JSON.stringify({ security: 'public', endpoints: Object.fromEntries(endpoints) });
}

test('each method reaches its own endpoint, and another gets 405 with those allowed', async () => {
  const methods = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
  const { request } = await serve({ 'apis/a.yaml': echoing([...methods.map((one) => `${one} /x`), 'GET /y']) });
  for (const method of methods) expect((await request(`${method} /api/a/x`)).json.key).toBe(`${method} /x`);
  for (const method of ['POST', 'OPTIONS']) {
    expect(await request(`${method} /api/a/y`)).toMatchObject({
      status: 405,
      headers: { allow: 'GET, HEAD', 'content-type': 'application/problem+json' },
      json: { type: 'about:blank', title: 'Method Not Allowed', status: 405 },
    });
  }
  for (const path of ['/api/a/z', '/api/a/x/', '/api/a', '/api/b/x', '/api', '/', '/api/__proto__/x', '/api/a//x'])
    expect(await request(path), path).toMatchObject({ status: 404, json: { status: 404 } });
});

test('HEAD has the headers of GET and no body, unless it has an endpoint of its own', async () => {
  const { request } = await serve({ 'apis/a.yaml': echoing(['GET /x', 'GET /y', 'HEAD /y', 'POST /z']) });
  const { text } = await request('/api/a/x');
  expect(await request('HEAD /api/a/x')).toMatchObject({
    status: 200,
    text: '',
    headers: { 'content-length': String(text.length), 'content-type': 'application/json' },
  });
  expect((await request('HEAD /api/a/y')).headers['x-key']).toBe('HEAD /y');
  expect((await request('HEAD /api/a/z')).status).toBe(405);
});

test('the most specific route answers, whatever the order in the file', async () => {
  const keys = ['/i/{id}', '/i/new', '/i/{id}:cancel', '/i/{name}.{type}', '/{any}/new', '/', '/i/'];
  const { request } = await serve({ 'apis/a.yaml': echoing(keys.map((path) => `GET ${path}`)) });
  for (const [path, key, values] of [
    ['/i/new', '/i/new', {}],
    ['/j/new', '/{any}/new', { any: 'j' }],
    ['/i/7:cancel', '/i/{id}:cancel', { id: '7' }],
    ['/i/7:pause', '/i/{id}', { id: '7:pause' }],
    ['/i/a.b.csv', '/i/{name}.{type}', { name: 'a.b', type: 'csv' }],
    ['', '/', {}],
    ['/i/', '/i/', {}],
  ])
    expect((await request(`/api/a${path}`)).json).toEqual({ key: `GET ${key}`, path: values });
});

test('a path is decoded exactly once, and its text matches however it is encoded', async () => {
  const keys = ['GET /v/{v}', 'GET /größe', 'GET /a%20b', 'GET /100%', 'GET /f/{n}F', 'GET /m/{a}2{b}'];
  const { request } = await serve({ 'apis/a.yaml': echoing(keys) });
  for (const v of ['a/b', 'a b', '%41', '100%', 'é😀', 'a?b#c', 'a+b', 'a\nb', 'a\u2028b', '\\', '*', ':p1'])
    expect((await request(`/api/a/v/${encodeURIComponent(v)}`)).json.path, v).toEqual({ v });
  for (const path of ['/gr%C3%B6%C3%9Fe', '/a%20b', '/100%25', '/%76/1'])
    expect((await request(`/api/a${path}`)).status, path).toBe(200);
  expect((await request('/api/a/f/a%2F')).status).toBe(404);
  expect((await request('/api/a/m/x2y%2Fz')).json.path).toEqual({ a: 'x', b: 'y/z' });
  expect(await request('/api/a/v/%FF')).toMatchObject({ status: 400, json: { errors: [{ field: 'path.v' }] } });
});

test.each([
  [['GET /i/{a}', 'GET /i/{b}'], 'answers the same requests'],
  [['GET /i/a{x}', 'GET /i/{x}b'], 'answers the same requests'],
  [['GET /é', 'GET /%C3%A9'], 'answers the same requests'],
  [['GET /i/:id'], '/i/{id}'],
  [['get /i'], 'did you mean "GET"'],
  [['/i'], '"GET /i"'],
  [['GET i'], 'starts with "/"'],
  [['GET /i?x=1'], 'under "query"'],
  [['GET /{a}{b}'], 'text between them'],
  [['GET /{a}/{a}'], 'twice'],
  [['GET /{a'], 'no partner'],
  [['GET /{a/b}'], 'no partner'],
  [['GET /{}'], 'no partner'],
  [['GET /a/../b'], 'no request can reach'],
])('check refuses the routes %j', (keys, message) => {
  expect(problemsOf({ 'apis/a.yaml': echoing(keys) })).toEqual([expect.stringContaining(message)]);
});

test('any set of routes answers as a plain matcher does', async () => {
  const shapes = ['a', 'b', 'a.b', '{}', 'a{}', '{}.b', '{}a-{}b'];
  const paths = (parts: string[]) => fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 });
  const sets = fc.sample(fc.uniqueArray(paths(shapes), { selector: String, minLength: 3, maxLength: 12 }), {
    seed: 1,
    numRuns: 25,
  });
  const keyOf = (route: string[]) => {
    let count = 0;
    return `GET /${route.join('/').replaceAll('{}', () => `{p${count++}}`)}`;
  };
  const rank = (route: string[]) => route.map((one) => (one.includes('{') ? one.replaceAll('{}', '').length : 9));
  const { request } = await serve(
    Object.fromEntries(sets.map((set, n) => [`apis/n${n}.yaml`, echoing(set.map(keyOf))])),
  );

  for (const [seed, set] of sets.entries()) {
    for (const parts of fc.sample(paths(['a', 'b', 'a.b', 'ax', 'x.b', 'aa-a-bb', 'x']), { seed, numRuns: 16 })) {
      const [best] = set
        .toSorted((a, b) => rank(b).join('').localeCompare(rank(a).join('')))
        .flatMap((route) => {
          const source = route.join('/').replaceAll('.', '\\.').replaceAll('{}', '([^/]+)');
          const found = new RegExp(`^${source}$`).exec(parts.join('/'));
          return found ? { key: keyOf(route), values: found.slice(1) } : [];
        });
      const { json } = await request(`/api/n${seed}/${parts.join('/')}`);
      expect(json.key && { key: json.key, values: Object.values(json.path) }, `${parts} in ${set.map(keyOf)}`).toEqual(
        best,
      );
    }
  }
});

import { expect, test } from 'vitest';
import { problemsOf, serve } from '../harness.ts';

const project = {
  'apis/a.yaml': `
    security: public
    endpoints:
      GET /echo/{id}:
        path: { id: { type: integer, minimum: 1 } }
        query:
          need: { type: boolean, required: true }
          size: { type: number, default: 1.5 }
          colour: { enum: [red, green] }
          ids: { type: array, items: { type: integer } }
          words: { type: array, explode: false }
        headers:
          X-Count: { type: integer }
          X-Tags: { type: array }
        respond:
          body:
            path: \${{ request.path }}
            query: \${{ request.query }}
            headers: \${{ request.headers }}
      GET /run/{code}:
        query: { limit: { type: integer }, name: {} }
        workspace: t/params
        with:
          name: \${{ request.query.name ?? 'nobody' }}!
          agent: \${{ request.headers['X-Agent'] }}`,
  'workspaces/t/params.yaml': `
    parameters:
      code: { type: string }
      limit: { type: integer, default: 5, maximum: 10 }
      name: { type: string }
      agent: { type: string, required: false }
      hidden: { type: string, default: kept }
    steps:
      - respond:
          body: \${{ params }}`,
};

test('path, query and headers get their declared types and defaults', async () => {
  const { request } = await serve(project);
  const headers = { 'x-count': '3', 'x-tags': 'a , b,c', 'x-other': 'unseen' };
  expect((await request('/api/a/echo/7?need=true&ids=1&ids=2&words=a,+b&other=1', { headers })).json).toEqual({
    path: { id: 7 },
    query: { need: true, size: 1.5, colour: null, ids: [1, 2], words: ['a', ' b'] },
    headers: { 'x-count': 3, 'x-tags': ['a', 'b', 'c'] },
  });
  expect((await request('/api/a/echo/9007199254740993?need=false')).text).toContain('"id":9007199254740993');
});

test('one 400 names every bad parameter', async () => {
  const { request } = await serve(project);
  const { status, json } = await request('/api/a/echo/0?size=1&size=2&colour=blue&ids=x', {
    headers: { 'x-count': '1.5' },
  });
  expect(status).toBe(400);
  expect(json.errors.map(({ field, message }) => `${field} ${message}`)).toEqual([
    'path.id must be >= 1',
    'query.need is required',
    'query.size must be given once',
    'query.colour must be one of "red", "green"',
    'query.ids must be a list, with each item a whole number',
    'headers.x-count must be a whole number',
  ]);
  for (const size of ['', 'NaN', 'Infinity', '0x10', '1e999'])
    expect((await request(`/api/a/echo/1?need=true&size=${size}`)).status, size).toBe(400);
});

test('declared parameters fill the workspace, `with` wins, and nothing undeclared reaches it', async () => {
  const { request } = await serve(project);
  expect((await request('/api/a/run/007?name=ana&hidden=mine', { headers: { 'x-agent': 'me' } })).json).toEqual({
    code: '007',
    limit: 5,
    name: 'ana!',
    agent: 'me',
    hidden: 'kept',
  });
  expect(await request('/api/a/run/1?limit=11')).toMatchObject({
    status: 400,
    json: { errors: [{ field: 'query.limit' }] },
  });
});

test.each([
  ['path: { idd: {} }', 'did you mean "id"'],
  ['path: { id: { required: false } }', 'always required'],
  ['query: { n: integer }', 'expected a schema'],
  ['query: { n: { type: integer, default: many } }', 'default must be integer'],
  ['headers: { "a b": {} }', "not a header's name"],
  ['headers: { Authorization: {} }', 'the server reads this header itself'],
  ['body: {}', 'has no body'],
  ['responses: { 200: { schema: Nothing } }', 'unknown schema'],
])('check refuses %s', (line, message) => {
  expect(problemsOf({ 'apis/a.yaml': `endpoints:\n  GET /{id}:\n    ${line}` })).toEqual([
    expect.stringContaining(message),
  ]);
});

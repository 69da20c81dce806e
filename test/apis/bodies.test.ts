import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { serve } from '../harness.ts';

const project = {
  'flow.config.yaml': 'limits: { body: 4KB, upload: 200KB, nesting: 20 }',
  'workspaces/t/echo.yaml': 'steps: [respond: {}]',
  'workspaces/t/count.yaml': 'steps: [aggregate: { fields: { rows: { count: "*" } } }]',
  'apis/a.yaml': `
    security: public
    schemas:
      Item:
        type: object
        required: [code]
        properties:
          code: { type: string }
          price: { type: number, minimum: 0 }
          sizes: { type: array, items: { type: integer } }
    endpoints:
      POST /any: { workspace: t/echo }
      POST /item:
        body: { schema: Item, contentType: [application/json, application/x-www-form-urlencoded] }
        workspace: t/echo
      POST /inside: { body: { records: data.items }, workspace: t/echo }
      POST /text:
        body: { contentType: text/plain, schema: { type: string, maxLength: 5 } }
        respond:
          body: \${{ request.body }}
      POST /table:
        body: { contentType: [text/csv, application/x-ndjson], schema: Item, columns: { price: number } }
        workspace: t/echo
      POST /count:
        body: { contentType: text/csv, schema: Item, columns: { price: number } }
        workspace: t/count`,
};

async function start() {
  const { request } = await serve(project);
  return (path: string, body?, type = 'application/json', headers = {}) =>
    request(`POST /api/a${path}`, { body, duplex: 'half', headers: { 'content-type': type, ...headers } });
}

const refused = (field: string, message = '') => ({
  status: 400,
  headers: { 'content-type': 'application/problem+json' },
  json: { errors: [{ field, message: expect.stringContaining(message) }] },
});
const naming = (status: number, text: string) => ({ status, json: { detail: expect.stringContaining(text) } });
const inChunks = (text: string) => Readable.from([Buffer.from(text)]);

test('an object is one record, a list is that many, and no body is one empty record', async () => {
  const post = await start();
  expect((await post('/any', '{"a":1}')).json).toEqual([{ a: 1 }]);
  expect((await post('/any', inChunks('[{"a":1},2]'))).json).toEqual([{ a: 1 }, { value: 2 }]);
  expect((await post('/any', '[]')).json).toEqual([]);
  expect((await post('/any')).json).toEqual([{}]);
  expect((await post('/any', '\uFEFF{}', 'Application/Merge-Patch+JSON; charset=UTF-8')).json).toEqual([{}]);
  expect((await post('/inside', '{"data":{"items":[{"a":1}]}}')).json).toEqual([{ a: 1 }]);
  const exact = '[{"id":9007199254740993,"__proto__":{"a":1}}]';
  expect((await post('/any', exact)).text).toBe(exact);
});

test('a bad body gets a 400 that names the field', async () => {
  const post = await start();
  expect(await post('/item')).toMatchObject(refused('body', 'is required'));
  expect(await post('/item', '{"code":')).toMatchObject(refused('body'));
  expect(await post('/item', '{}')).toMatchObject(refused('body.code', 'is required'));
  expect(await post('/item', '{"code":"a","sizes":[1,"x"]}')).toMatchObject(refused('body.sizes[1]', 'integer'));
  expect(await post('/item', Buffer.from([0x22, 0xff, 0x22]))).toMatchObject(refused('body', 'utf-8'));
  expect(await post('/inside', '{"data":{}}')).toMatchObject(refused('body.data.items', 'a list'));
});

test('a type, charset or encoding that is not taken gets 415', async () => {
  const post = await start();
  expect(await post('/any', '{}', 'text/plain')).toMatchObject(naming(415, 'application/json'));
  expect(await post('/any', '{}', undefined, { 'content-encoding': 'gzip' })).toMatchObject(naming(415, 'Encoding'));
  expect(await post('/text', 'a', 'text/plain; charset=runes')).toMatchObject(naming(415, 'charset'));
  expect(await post('/table', 'code,price\na,1', 'text/csv; charset=runes')).toMatchObject(naming(415, 'charset'));
});

test('limits: a body that is too large or too deep is refused by the name of its setting', async () => {
  const post = await start();
  const large = JSON.stringify('x'.repeat(5000));
  const table = `code,price\n${'a,1\n'.repeat(60_000)}`;
  for (const send of [String, inChunks]) {
    expect(await post('/any', send(large))).toMatchObject(naming(413, 'limits.body'));
    expect(await post('/count', send(table), 'text/csv')).toMatchObject(naming(413, 'limits.upload'));
  }
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  expect((await post('/any', nested(20))).status).toBe(200);
  expect(await post('/any', nested(21))).toMatchObject(naming(400, 'limits.nesting'));
});

test('text is decoded by its charset, and checked', async () => {
  const post = await start();
  expect((await post('/text', 'größe', 'text/plain')).text).toBe('größe');
  expect((await post('/text', Buffer.from([0x80, 0xe9]), 'text/plain; charset="windows-1252"')).text).toBe('€é');
  expect(await post('/text', 'too long', 'text/plain')).toMatchObject(refused('body', '5 characters'));
});

test("a form is one record, in its schema's types", async () => {
  const post = await start();
  const form = (text: string) => post('/item', text, 'application/x-www-form-urlencoded');
  expect((await form('code=007&price=1.5&sizes=1&sizes=2&note=a+b')).json).toEqual([
    { code: '007', price: 1.5, sizes: [1, 2], note: 'a b' },
  ]);
  expect((await form('code=a&price=')).json).toEqual([{ code: 'a' }]);
  expect(await form('code=a&price=free')).toMatchObject(refused('body.price', 'a number'));
  expect(await form('code=a&code=b')).toMatchObject(refused('body.code', 'once'));
});

test('a table is its rows, held or streamed, and a bad row is named with its line', async () => {
  const post = await start();
  for (const send of [String, inChunks]) {
    const table = (text: string) => post('/table', send(text), 'text/csv');
    expect((await table('code,price\n007,1.5\n')).json).toEqual([{ code: '007', price: 1.5 }]);
    expect(await table('code,price\na,1\nb,-1\n')).toMatchObject(refused('body[1].price', 'line 3'));
    expect(await table('code,price\na,1\nb,free\n')).toMatchObject(refused('body', 'price'));
    expect(await table('code,price\n"a,1\n')).toMatchObject(refused('body'));
  }
  expect((await post('/table', '{"code":"a","price":1}\n', 'application/x-ndjson')).json).toHaveLength(1);
  expect((await post('/count', `code,price\n${'a,1\n'.repeat(30_000)}`, 'text/csv')).json).toEqual([{ rows: 30_000 }]);
});

test('columns type the fields of a JSON body, as they do those of a table', async () => {
  const server = await serve({
    'apis/a.yaml': 'security: public\nendpoints:\n  POST /x: { body: { columns: { n: number } }, workspace: a/x }',
    'workspaces/a/x.yaml': 'steps:\n  - respond: {}',
  });
  expect((await server.request('POST /api/a/x', { json: [{ n: '1.5' }] })).json).toEqual([{ n: 1.5 }]);
  expect((await server.request('POST /api/a/x', { json: [{ n: 'many' }] })).status).toBe(400);
});

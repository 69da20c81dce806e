import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, onTestFinished, test } from 'vitest';
import { asAdmin, serve } from '../harness.ts';

const asAna = { authorization: 'Bearer the-token-of-ana-the-buyer' };
const echo = '{ body: "${{ request }}" }';

function shop(endpoints, { top = 'security: public', config = '', files = {} } = {}) {
  const api = `mcp: true\n${top}\nendpoints:${endpoints}`;
  const users = 'users: { ana: { roles: [buyers], token: "${{ secrets.ANA }}" } }';
  const variables = { ANA: asAna.authorization.slice('Bearer '.length) };
  return serve({ 'apis/shop.yaml': api, 'flow.config.yaml': `${users}\n${config}`, ...files }, { variables });
}

async function connect({ url }, headers = {}, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp/shop`), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return {
    client,
    tools: async () => (await client.listTools()).tools,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, given = {}) {
      const { isError, content } = await client.callTool({ name, arguments: given });
      const { text } = content[0];
      return { isError, text, json: /^[[{]/.test(text) ? JSON.parse(text) : undefined };
    },
  };
}

function post(server, body, headers = {}) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return server.request('POST /mcp/shop', { body, headers: { ...usual, ...headers } });
}

const LIST = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}';
const ping = '\n  GET /ping: { operationId: ping, summary: Open?, respond: { body: { ok: true } } }';

test.each(['legacy', { pin: '2026-07-28' }])('a client that negotiates %j lists and calls tools', async (mode) => {
  const { tools, call } = await connect(await shop(ping), {}, { versionNegotiation: { mode } });
  expect(await tools()).toMatchObject([
    { name: 'ping', description: 'Open?\n\nGET /ping', annotations: { readOnlyHint: true, destructiveHint: false } },
  ]);
  expect(await call('ping')).toMatchObject({ isError: false, json: { ok: true } });
});

test('an API offers no tools unless it says so', async () => {
  const server = await serve({ 'apis/shop.yaml': `security: public\nendpoints:${ping}` });
  expect((await post(server, LIST)).status).toBe(404);
});

test('guarantee 2: a caller sees and calls only the tools that it may call', async () => {
  const server = await shop(`${ping}
  GET /me: { operationId: me, security: { roles: [buyers] }, respond: { body: "\${{ request.user.name }}" } }
  GET /books: { operationId: books, security: { roles: [admin] }, respond: { body: secret } }`);
  const [anonymous, ana] = [await connect(server), await connect(server, asAna)];
  expect(await anonymous.names()).toEqual(['ping']);
  expect(await ana.names()).toEqual(['ping', 'me']);
  expect((await ana.call('me')).text).toBe('ana');
  await expect(ana.call('books')).rejects.toThrow('unknown tool "books"');
  await expect(anonymous.call('book')).rejects.not.toThrow('books');
  expect((await post(server, LIST, { authorization: 'Bearer wrong' })).status).toBe(401);
});

test('a caller with no tool is refused', async () => {
  const server = await shop(ping, { top: 'security: { roles: [admin] }' });
  expect(await post(server, LIST)).toMatchObject({ status: 401, headers: { 'www-authenticate': expect.any(String) } });
  expect((await post(server, LIST, asAna)).status).toBe(403);
  expect((await post(server, LIST, asAdmin)).status).toBe(200);
});

test('unwritten endpoints and uploads are no tools', async () => {
  const endpoints = `${ping}
  GET /later: {}
  GET /draft: { workspace: shop/draft }
  POST /photo: { body: { contentType: [image/png, multipart/form-data] }, respond: {} }`;
  const server = await shop(endpoints, { files: { 'workspaces/shop/draft.yaml': 'steps: [todo: write it]' } });
  expect(await (await connect(server)).names()).toEqual(['ping']);
});

test('arguments have a self-contained schema, and reach their places although names clash', async () => {
  const top = `security: public
schemas:
  Tree: { type: object, properties: { size: { type: integer, maximum: 9223372036854775807 }, left: { $ref: Tree } } }
  Unused: { type: string }`;
  const endpoints = `
  PUT /trees/{id}:
    operationId: trees/put
    query: { id: { type: integer }, body: { type: boolean }, "tag[]": { type: array, items: { type: string } } }
    headers: { id: { type: string } }
    body: { schema: Tree }
    respond: ${echo}`;
  const { tools, call } = await connect(await shop(endpoints, { top }));
  const [{ name, inputSchema, annotations }] = await tools();
  expect(annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  expect(inputSchema.required).toEqual(['path_id', 'body']);
  expect(inputSchema.properties.body.type).toBe('object');
  expect(Object.keys(inputSchema.$defs)).toEqual(['Tree']);
  const given = { path_id: 'a', query_id: 2, header_id: 'c', query_body: true, tag_: ['x&y', 'z'], body: { left: {} } };
  const validate = new Ajv2020().compile(inputSchema);
  expect([validate(given), validate({ ...given, body: { left: { size: 'x' } } })]).toEqual([true, false]);
  expect((await call(name, given)).json).toMatchObject({
    path: { id: 'a' },
    query: { id: 2, body: true, 'tag[]': ['x&y', 'z'] },
    headers: { id: 'c' },
    body: { left: {} },
  });
  expect(await call(name, { ...given, body: { size: 'x' } })).toMatchObject({
    isError: true,
    json: { status: 400, errors: [{ field: 'body.size' }] },
  });
  expect((await call(name, { ...given, query_di: 1 })).json.detail).toContain('did you mean "query_id"?');
});

test('forms, text and tables are sent in their own types', async () => {
  const { call } = await connect(
    await shop(`
  POST /form: { operationId: form, body: { contentType: application/x-www-form-urlencoded }, respond: ${echo} }
  POST /text: { operationId: text, body: { contentType: text/plain }, respond: ${echo} }
  POST /csv: { operationId: csv, body: { contentType: text/csv }, respond: ${echo} }`),
  );
  expect((await call('form', { body: { a: 'é&', b: ['1', '2'] } })).json.body).toEqual({ a: 'é&', b: ['1', '2'] });
  expect((await call('text', { body: 'é' })).json.body).toBe('é');
  expect((await call('csv', { body: 'a,b\n1,2\n' })).json.body).toEqual([{ a: '1', b: '2' }]);
});

test('no value in the path reaches another endpoint', async () => {
  const { call } = await connect(
    await shop(`
  GET /items/{code}: { operationId: item, respond: ${echo} }
  GET /items/new: { respond: { body: other } }
  GET /items/{code}/parts: { respond: { body: other } }
  GET /items/{code}.csv: { respond: { body: other } }
  GET /items/{code}1: { respond: { body: other } }`),
  );
  for (const code of ['new', 'a/parts', '..', 'a.csv', '%2F?#é', 'a']) {
    expect((await call('item', { code })).json.path).toEqual({ code });
  }
  for (const code of ['', null]) expect((await call('item', { code })).json.status).toBe(400);
});

test('guarantee 2: tool calls share the rate limit, the cache and its purging with plain requests', async () => {
  const endpoints = `
  GET /scarce: { operationId: scarce, rateLimit: { requests: 1, per: 1h }, respond: {} }
  GET /id: { operationId: id, cache: 1h, workspace: shop/id }
  POST /id: { operationId: change, respond: { status: 204 } }`;
  const files = { 'workspaces/shop/id.yaml': 'steps:\n  - set:\n      id: ${{ uuid() }}' };
  const server = await shop(endpoints, { files });
  const { call } = await connect(server);
  await server.request('/api/shop/scarce');
  expect(await call('scarce')).toMatchObject({ isError: true, json: { status: 429 } });
  const { text } = await server.request('/api/shop/id');
  expect((await call('id')).text).toBe(text);
  expect((await call('change')).text).toBe('204 No Content');
  expect((await call('id')).text).not.toBe(text);
});

test('large integers stay exact both ways', async () => {
  const server = await shop(`\n  POST /n: { operationId: n, query: { q: { type: integer } }, respond: ${echo} }`);
  const params = '{"name":"n","arguments":{"q":9007199254740993,"body":[9007199254740995]}}';
  const { text } = await post(server, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
  expect(text).toContain(':9007199254740993');
  expect(text).toContain('[9007199254740995]');
});

test('a large answer is left out, and the write that gave it still ends', async () => {
  const endpoints = `
  GET /all: { operationId: read, workspace: shop/all }
  POST /all: { operationId: write, workspace: shop/copy }`;
  const files = {
    'resources/all.csv': `text\n${`${'x'.repeat(99)}\n`.repeat(50_000)}`,
    'workspaces/shop/all.yaml': 'steps: [read: resources/all.csv]',
    'workspaces/shop/copy.yaml': 'steps: [read: resources/all.csv, write: data/copy.csv]',
  };
  const server = await shop(endpoints, { files });
  const { call } = await connect(server);
  expect(await call('read')).toMatchObject({ isError: true, text: expect.stringContaining('larger than 1MB') });
  expect((await call('write')).isError).toBe(false);
  expect(server.read('data/copy.csv').length).toBeGreaterThan(5_000_000);
});

test('a message obeys the limits on bodies, and comes alone', async () => {
  const server = await shop(ping, { config: 'limits: { body: 1KB, nesting: 10 }' });
  const refusal = (status, words) => ({ status, text: expect.stringContaining(words) });
  expect(await post(server, LIST.padEnd(2000))).toMatchObject(refusal(413, 'limits.body'));
  expect(await post(server, `${'['.repeat(20)}${']'.repeat(20)}`)).toMatchObject(refusal(400, 'limits.nesting'));
  expect(await post(server, '{')).toMatchObject(refusal(400, 'not valid JSON'));
  expect(await post(server, `[${LIST}]`)).toMatchObject(refusal(400, 'one JSON-RPC message'));
  expect((await server.request('/mcp/shop')).status).toBe(405);
});

test('a subscription is refused, not held open', async () => {
  const { client } = await connect(await shop(ping), {}, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await expect(client.listen({ toolsListChanged: true })).rejects.toThrow('limit');
});

test('a foreign origin is refused unless cors allows it', async () => {
  const origin = 'https://app.example.com';
  const closed = await shop(ping);
  expect((await post(closed, LIST, { origin })).status).toBe(403);
  expect((await post(closed, LIST, { origin: closed.url })).status).toBe(200);

  const open = await shop(ping, { top: `security: public\ncors: { origins: ["${origin}"], headers: [x-a] }` });
  expect((await post(open, LIST, { origin })).headers['access-control-allow-origin']).toBe(origin);
  expect((await post(open, LIST, { origin: 'https://other.example.com' })).status).toBe(403);
  const { headers } = await open.request('OPTIONS /mcp/shop', { headers: { origin } });
  expect(headers['access-control-allow-headers']).toContain('mcp-protocol-version');
});

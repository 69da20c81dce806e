import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { http } from '../../../src/steps/services/http/http.ts';
import { codesOf, portThat, runWith, webService } from '../../connections/servers.ts';
import { problemsOf, serve } from '../../harness.ts';

/** Runs one `http` step against a service that is the connection `api`. */
async function call(answer, step, { connection, after = [], ...options } = {}) {
  const service = await webService(answer);
  const api = { type: 'http', url: `${service.url}/v2`, ...connection };
  const steps = [{ id: 'call', http: { connection: 'api', url: '/items', ...step } }, ...after];
  return { ...service, ...(await runWith({ api }, steps, { variables: { SECRET: 'hush-hush' }, ...options })) };
}

const secret = '${{ secrets.SECRET }}';
const typed = (type, body, more?) => (_, response) =>
  response.writeHead(200, { 'content-type': type, ...more }).end(body);
const quickly = { attempts: 3, delay: '1ms' };

test('the example works', async () => {
  const { url, requests } = await webService(() => ({ name: 'Ana' }));
  const { steps, input, output } = http.example;
  expect((await runWith({ crm: { type: 'http', url } }, `steps:${steps}`, { input })).result).toEqual(output);
  expect(requests[0].url).toBe('/customers/7');
});

describe('requests', () => {
  test('guarantees 8 and 9: values stay in their places in a URL and a header', async () => {
    const step = {
      url: '/items/${{ row.id }}?q=${{ row.id }}',
      query: { tag: ['a b', 2], no: null },
      headers: { 'X-Id': 'a${{ row.line }}' },
    };
    const { requests } = await call(() => ({}), step, { input: [{ id: '../a?b=1&c#é', line: '\r\nX-Evil: 1' }] });
    const id = '..%2Fa%3Fb%3D1%26c%23%C3%A9';
    expect(requests[0].url).toBe(`/v2/items/${id}?q=${id}&tag=a%20b&tag=2`);
    expect(requests[0].headers['x-id']).toBe('a%0D%0AX-Evil: 1');
  });

  test('guarantee 8: a value cannot climb out of a path, or be left out of it', async () => {
    const input = [{ id: '..' }, { id: '.' }, { id: null }];
    const { result, requests } = await call(
      () => ({}),
      { url: '/items/${{ row.id }}' },
      { input, after: codesOf('call') },
    );
    expect(result).toEqual(input.map(() => ({ code: 'invalid' })));
    expect(requests).toEqual([]);
  });

  test.each([
    [undefined, { a: [1] }, '{"a":[1]}'],
    [undefined, 'plain', 'plain'],
    ['application/x-www-form-urlencoded', { a: 'x&y' }, 'a=x%26y'],
    ['text/csv', [{ a: 1 }], expect.stringMatching(/^a\r?\n1/)],
  ])('a body is posted as its content type says: %s', async (type, body, sent) => {
    const { requests } = await call(() => 204, { body, headers: { 'Content-Type': type } });
    expect(requests).toMatchObject([{ method: 'POST', body: sent }]);
  });

  test('calls overlap up to "concurrency", and records keep their order', async () => {
    const waiting = [];
    let most = 0;
    const answer = ({ query }) =>
      new Promise((resolve) => {
        most = Math.max(
          most,
          waiting.push(() => resolve(query)),
        );
        if (waiting.length === 4) for (const release of waiting.splice(0).reverse()) release();
      });
    const input = Array.from({ length: 12 }, (_, n) => ({ n: String(n) }));
    expect((await call(answer, { query: { n: '${{ row.n }}' }, concurrency: 4 }, { input })).result).toEqual(input);
    expect(most).toBe(4);
  });
});

describe('replies', () => {
  test.each([
    [
      'a list, with exact integers',
      typed('application/json', '[{"id":9007199254740993}]'),
      {},
      [{ id: 9007199254740993n }],
    ],
    ['a list inside a document', () => ({ data: { items: [{ id: 1 }] } }), { records: 'data.items' }, [{ id: 1 }]],
    [
      'a table',
      typed('text/csv; charset=latin1', Buffer.from('é,n\nx,2\n', 'latin1')),
      { columns: { n: 'number' } },
      [{ é: 'x', n: 2 }],
    ],
    [
      'a file known by its name',
      typed('application/octet-stream', gzipSync('a\n1\n')),
      { url: '/a.csv.gz' },
      [{ a: '1' }],
    ],
    ['gzip', typed('application/json', gzipSync('{"a":1}'), { 'content-encoding': 'gzip' }), {}, [{ a: 1 }]],
    ['text', typed('text/plain', 'pong'), { into: 'said' }, [{ kept: 1, said: 'pong' }]],
    ['nothing', () => 204, {}, [{ kept: 1 }]],
    ['an empty list', () => ({ items: [] }), { records: 'items' }, []],
  ])('%s', async (_, answer, step, result) => {
    expect((await call(answer, step, { input: [{ kept: 1 }] })).result).toEqual(result);
  });

  test('a reply without end is streamed, and dropped once enough has been read', async () => {
    const answer = (_, response) => {
      const more = () => (response.write('{"a":1},'.repeat(1000)) ? setImmediate(more) : response.once('drain', more));
      response.setHeader('content-type', 'application/json').write('[');
      more();
    };
    const after = [{ limit: { count: 1, offset: 500_000 } }];
    const { result, requests } = await call(answer, {}, { after });
    expect(result).toEqual([{ a: 1 }]);
    await expect.poll(() => requests[0].isClosed).toBe(true);
  });

  test('a reply is not unpacked or held beyond the limits', async () => {
    const answer = typed('text/plain', gzipSync(Buffer.alloc(3e6)), { 'content-encoding': 'gzip' });
    expect((await call(answer, {}, { limits: { decompressed: '1MB' } })).error).toContain('limits.decompressed');
    expect((await call(answer, { into: 'a' }, { limits: { record: '2MB' } })).error).toContain('limits.record');
  });

  test('statuses become codes', async () => {
    const codes = {
      400: 'invalid',
      401: 'forbidden',
      404: 'notFound',
      409: 'conflict',
      418: 'failed',
      429: 'unavailable',
      500: 'unavailable',
      504: 'timeout',
    };
    const input = Object.keys(codes).map((status) => ({ status }));
    const { result } = await call(
      ({ query }) => Number(query.s),
      { query: { s: '${{ row.status }}' } },
      { input, after: codesOf('call') },
    );
    expect(result.map(({ code }) => code)).toEqual(Object.values(codes));
  });

  test('an error shows no credential, value or body', async () => {
    for (const answer of [(_, response) => response.writeHead(400).end('hush'), typed('application/json', '{hush')]) {
      const step = { url: '/${{ row.a }}', query: { a: '${{ row.a }}' } };
      const { error } = await call(answer, step, { input: [{ a: 'hush' }], connection: { auth: { bearer: secret } } });
      expect(error).toMatch(/answered 400 Bad Request$|not valid JSON at line 1, column 2$/);
      expect(error).not.toContain('hush');
    }
  });
});

describe('signing in', () => {
  test.each([
    [{ bearer: secret }, 'Bearer hush-hush'],
    [{ basic: { user: 'ana', password: secret } }, `Basic ${btoa('ana:hush-hush')}`],
  ])('%j', async (auth, authorization) => {
    expect((await call(() => 204, {}, { connection: { auth } })).requests[0].headers).toMatchObject({ authorization });
  });

  test('calls share one OAuth2 token, and replace it once when it is refused', async () => {
    const issuer = await webService((_, __, count) => ({ access_token: `t${count}`, expires_in: 3600 }));
    const connection = {
      auth: { oauth2: { tokenUrl: issuer.url, clientId: 'shop', clientSecret: secret, scope: 'read' } },
    };
    const answer = ({ headers }) => (headers.authorization === 'Bearer t2' ? { ok: true } : 401);
    const { result } = await call(answer, { concurrency: 5 }, { connection, input: [{}, {}, {}, {}, {}, {}] });
    expect(result).toHaveLength(6);
    const asked = {
      body: 'grant_type=client_credentials&scope=read',
      headers: { authorization: `Basic ${btoa('shop:hush-hush')}` },
    };
    expect(issuer.requests).toMatchObject([asked, asked]);

    const refused = await call(() => 401, {}, { connection });
    expect(refused.failure.code).toBe('forbidden');
    expect(refused.requests).toHaveLength(2);
  });

  test('"self" calls this server in its role', async () => {
    const { request } = await serve({
      'flow.config.yaml': 'connections:\n  flow: { type: http, self: viewer }',
      'workspaces/a/relay.yaml': 'steps:\n  - http: { connection: flow, url: /api/a/inner }',
      'apis/a.yaml': `
        endpoints:
          GET /outer: { security: public, workspace: a/relay }
          GET /inner: { security: { roles: [viewer] }, respond: { body: { ok: true } } }`,
    });
    expect((await request('/api/a/outer')).json).toEqual([{ ok: true }]);
  });
});

describe('guarantee 8: hosts', () => {
  const redirectTo =
    (location, status = 302) =>
    (request, response) =>
      request.path === '/v2/items' ? response.writeHead(status, { location }).end() : { path: request.path };

  test('a redirect within the origin is followed, and a POST becomes a GET', async () => {
    const { requests } = await call(
      redirectTo('/new', 303),
      { body: {} },
      { connection: { auth: { bearer: secret } } },
    );
    expect(requests[1]).toMatchObject({ method: 'GET', path: '/new', headers: { authorization: 'Bearer hush-hush' } });
  });

  test('a redirect to another origin needs "allow", and carries no credentials', async () => {
    const other = await webService(() => ({ ok: true }));
    const connection = { auth: { bearer: secret }, headers: { 'X-Api-Key': secret } };
    expect((await call(redirectTo(other.url), {}, { connection })).failure.code).toBe('forbidden');
    expect(other.requests).toEqual([]);
    const { result } = await call(
      redirectTo(other.url),
      { allow: [other.url], headers: { 'X-Own': 'hush' } },
      { connection },
    );
    expect(result).toEqual([{ ok: true }]);
    expect(JSON.stringify(other.requests)).not.toContain('hush');
  });

  test('redirects in a circle end', async () => {
    expect((await call(redirectTo('/v2/items'), {})).error).toContain('redirected more than 10 times');
  });

  test('a computed URL reaches only the hosts under "allow"', async () => {
    const [good, bad] = [await webService(() => 204), await webService(() => 204)];
    const input = [good.url, bad.url, `${good.url}@${new URL(bad.url).host}`].map((link) => ({ link }));
    const steps = [
      { id: 'call', http: { url: '${{ row.link }}', allow: [new URL(good.url).host] } },
      ...codesOf('call'),
    ];
    expect((await runWith({}, steps, { input })).result).toEqual([{ code: 'forbidden' }, { code: 'forbidden' }]);
    expect([good.requests.length, bad.requests.length]).toEqual([1, 0]);
  });

  test.each([
    ['${{ row.link }}', 'the host is computed'],
    ['https://example.com${{ row.rest }}', 'the host is computed'],
    ['https://ana:hush@example.com/', 'credentials belong in a connection'],
    ['/items', 'a path and a "connection"'],
    ['https://example.com/${{ rwo.id }}', ':2:35: error: unknown name "rwo"'],
    ['{ url: "https://example.com", method: POST, retry: 3 }', 'never repeated without "idempotencyKey"'],
    ['{ url: "https://example.com", method: POST, idempotencyKey: same }', 'must differ for each record'],
    ['{ url: "https://example.com", paginate: { cursor: after } }', '"cursor" needs "next"'],
  ])('check reports %s', (step, message) => {
    expect(problemsOf({ 'workspaces/a/b.yaml': `steps:\n  - http: ${step}` })).toEqual([
      expect.stringContaining(message),
    ]);
  });
});

describe('failures', () => {
  test('a passing failure is tried again, and a lasting one is not', async () => {
    const flaky = (_, response, count) => (count === 1 ? response.destroy() : count === 2 ? 503 : { ok: true });
    expect((await call(flaky, { retry: quickly })).result).toEqual([{ ok: true }]);
    expect((await call(() => 503, { retry: quickly })).requests).toHaveLength(3);
    expect((await call(() => 400, { retry: quickly })).requests).toHaveLength(1);
  });

  test('no try comes before Retry-After', async () => {
    const busy = (seconds) => (_, response) => response.writeHead(429, { 'retry-after': seconds }).end();
    const waited = await call(busy('50'), { retry: quickly }, { timeout: 2000 });
    expect([waited.failure.code, waited.requests.length]).toEqual(['timeout', 1]);
    const tooLong = await call(busy(new Date(Date.now() + 3_600_000).toUTCString()), { retry: quickly });
    expect([tooLong.failure.code, tooLong.requests.length]).toEqual(['unavailable', 1]);
  });

  test.each(['POST', 'PATCH'])('guarantee 17: a %s without a key is never repeated', async (method) => {
    expect((await call(() => 503, { method, retry: quickly })).requests).toHaveLength(1);
  });

  test('guarantee 17: a key differs for each record, and is the same on a retry and a rerun', async () => {
    const keys = async (input) => {
      const { requests } = await call(
        (_, __, count) => (count % 2 ? 503 : 204),
        { body: {}, retry: quickly, idempotencyKey: true },
        { input },
      );
      return requests.map(({ headers }) => headers['idempotency-key']);
    };
    const [a, againA, twin, againTwin, b] = await keys([{ id: 1 }, { id: 1 }, { id: 2 }]);
    expect([againA, againTwin]).toEqual([a, twin]);
    expect(new Set([a, twin, b]).size).toBe(3);
    expect(await keys([{ id: 2 }, { id: 1 }])).toEqual([b, b, a, a]);
  });

  test('a hung or absent service gives the fallback', async () => {
    for (const port of [await portThat(), await portThat((socket) => socket.destroy())]) {
      const step = { url: `http://127.0.0.1:${port}`, timeout: '100ms', into: 'rate', fallback: '${{ row.usual }}' };
      const { result, logged } = await runWith({}, [{ http: step }], { input: [{ usual: 2 }] });
      expect(result).toEqual([{ usual: 2, rate: 2 }]);
      expect(logged).toEqual([expect.stringContaining('fallback')]);
    }
  });

  test('a reply that stalls ends at limits.idleUpstream', async () => {
    const { error } = await call((_, response) => void response.write('['), {}, { limits: { idleUpstream: '200ms' } });
    expect(error).toContain('limits.idleUpstream');
  });

  test('guarantee 16: a caller who leaves aborts the calls in flight, and no fallback hides it', async () => {
    const { url, requests } = await webService(() => {});
    const steps = [{ create: [{}, {}] }, { http: { url, concurrency: 2, retry: 3, fallback: 1 } }];
    const { request } = await serve({
      'workspaces/a/slow.yaml': JSON.stringify({ steps }),
      'apis/a.yaml': 'endpoints:\n  GET /slow: { security: public, workspace: a/slow }',
    });
    const leaving = new AbortController();
    request('/api/a/slow', { signal: leaving.signal }).catch(() => {});
    await expect.poll(() => requests.length).toBe(2);
    leaving.abort();
    await expect.poll(() => requests.map(({ isClosed }) => isClosed)).toEqual([true, true]);
  });
});

import { expect, test } from 'vitest';
import { runWith, webService } from '../../connections/servers.ts';
import { problemsOf } from '../../harness.ts';

const documentFor = (server) => ({
  openapi: '3.1.0',
  servers: [{ url: server }],
  paths: {
    '/queues/{queue}/jobs': {
      parameters: [{ name: 'queue', in: 'path', required: true }],
      get: {
        operationId: 'listJobs',
        parameters: [
          { $ref: '#/components/parameters/status' },
          { name: 'offset', in: 'query' },
          { name: 'X-Trace', in: 'header' },
        ],
      },
      post: { operationId: 'addJob', requestBody: { required: true } },
    },
  },
  components: { parameters: { status: { name: 'status', in: 'query', required: true, explode: false } } },
});

const parameters = { queue: 'a/b', status: ['success', 'failure'], 'X-Trace': 7 };
const step = { spec: 'resources/api.json', operation: 'listJobs', parameters };
const sent = { url: '/v4/queues/a%2Fb/jobs?status=success%2Cfailure', headers: { 'x-trace': '7' } };

test("each parameter goes where the document says, to the document's server", async () => {
  const { url, requests } = await webService(() => []);
  await runWith({}, [{ http: step }], { files: { 'resources/api.json': JSON.stringify(documentFor(`${url}/v4`)) } });
  expect(requests).toMatchObject([sent]);
});

test('a document too large for a revision to hold is read at first use', async () => {
  const { url, requests } = await webService(() => []);
  const files = { 'resources/api.json': JSON.stringify(documentFor(`${url}/v4`)).padEnd(9e6) };
  await runWith({}, [{ http: step }], { files });
  expect(requests).toMatchObject([sent]);
});

test('a document on the connection is fetched once, and verified then', async () => {
  const { url, requests } = await webService(({ path }) => (path === '/v4/openapi.json' ? documentFor('/v4') : []));
  const run = (more) =>
    runWith(
      { api: { type: 'http', url } },
      [{ http: { ...step, connection: 'api', spec: '/v4/openapi.json', ...more } }],
      { input: [{}, {}] },
    );
  await run({ operation: 'GET /queues/{queue}/jobs' });
  expect(requests).toMatchObject([{ url: '/v4/openapi.json' }, sent, sent]);
  expect((await run({ operation: 'listJob', fallback: [] })).error).toContain('did you mean "listJobs"');
});

test('guarantee 8: a fetched document cannot choose the host', async () => {
  const other = await webService(() => []);
  const { url } = await webService(() => documentFor(other.url));
  expect((await runWith({}, [{ http: { ...step, spec: url } }])).failure.code).toBe('forbidden');
  expect(other.requests).toEqual([]);
});

test.each([
  [{ operation: 'listJbos' }, 'unknown operation "listJbos"; did you mean "listJobs"?'],
  [{ parameters: { queue: 'a' } }, 'needs the parameter "status"'],
  [{ parameters: { queue: 'a', staus: 'b' } }, 'unknown parameter "staus"; did you mean "status"?'],
  [{ paginate: { offset: 'ofset' } }, 'did you mean "offset"?'],
  [{ operation: 'addJob', parameters: { queue: 'a' } }, 'needs a "body"'],
  [{ spec: 'resources/apl.json' }, 'did you mean "resources/api.json"?'],
  [{ spec: 'resources/other.yaml' }, 'not an OpenAPI document'],
])('check reports %j', (change, message) => {
  const problems = problemsOf({
    'resources/api.json': JSON.stringify(documentFor('https://example.com')),
    'resources/other.yaml': 'a: 1',
    'workspaces/a/b.yaml': JSON.stringify({ steps: [{ http: { ...step, ...change } }] }),
  });
  expect(problems).toEqual([expect.stringContaining(message)]);
});

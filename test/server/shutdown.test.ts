import { once } from 'node:events';
import { request as open } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { serve, spawnServer } from '../harness.ts';

const project = {
  'apis/a.yaml': 'security: public\nendpoints: { POST /echo: { workspace: t/echo } }',
  'workspaces/t/echo.yaml': 'steps: [respond: {}]',
};

/** A request that the server has begun, and whose body is yet to come. */
async function begin(url: string) {
  const headers = { 'content-type': 'application/json', expect: '100-continue' };
  const sending = open(`${url}/api/a/echo`, { method: 'POST', headers });
  await once(sending, 'continue');
  return sending;
}

test('guarantee 23: on SIGTERM the server goes unready, answers what is under way, and exits 0', async () => {
  const { url, child, request, exited, output } = await spawnServer(project);
  expect((await request('/readyz')).status).toBe(200);
  const sending = await begin(url);
  child.kill('SIGTERM');
  await expect.poll(async () => (await request('/readyz')).status).toBe(503);
  expect((await request('/healthz')).status).toBe(200);
  const [response] = await once(sending.end('{"a":1}'), 'response');
  expect([response.headers.connection, await text(response)]).toEqual(['close', '[{"a":1}]']);
  expect(await exited).toEqual([0, null]);
  expect(output()).toContain('"path":"/api/a/echo","status":200');
});

test('guarantee 23: a request that outlasts the grace is cut off', async () => {
  const { url, server } = await serve(project);
  const cut = once(await begin(url), 'error');
  await server.stop(50);
  expect(await cut).toMatchObject([{ code: 'ECONNRESET' }]);
});

test('connections that ask nothing do not hold up a shutdown', { timeout: 10_000 }, async () => {
  const { url, server, request } = await serve(project);
  const unused = connect(Number(new URL(url).port), '127.0.0.1').resume();
  const closed = once(unused, 'close');
  await request('/healthz');
  await Promise.all([server.stop(), closed]);
});

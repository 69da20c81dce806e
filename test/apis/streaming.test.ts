import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { serve } from '../harness.ts';

const project = {
  'data/.keep': '',
  'workspaces/t/echo.yaml': 'steps: [respond: {}]',
  'workspaces/t/endless.yaml': `
    steps:
      - clone: { count: 1000000000000, as: n }
      - set: { text: ${'x'.repeat(500)} }
      - respond: {}`,
  'workspaces/t/late.yaml': `
    steps:
      - clone: { count: 300000, as: n }
      - set: { share: "\${{ 1 / (250000 - row.n) }}" }
      - write: data/out.csv`,
  'workspaces/t/writing.yaml': 'steps: [clone: { count: 1000000000000, as: n }, write: data/out.csv]',
  'apis/a.yaml': `
    security: public
    endpoints:
      GET /endless: { workspace: t/endless, timeout: 1h }
      GET /late: { workspace: t/late }
      GET /writing: { workspace: t/writing }
      POST /echo: { workspace: t/echo }`,
};

async function start(config = 'vars: {}') {
  const served = await serve({ ...project, 'flow.config.yaml': config });
  return {
    ...served,
    running: () => served.server.reconciler.runtime.runs.active,
    async open(path: string, headers = {}) {
      const [response] = await once(get(`${served.url}/api/a${path}`, { headers }), 'response');
      return response.on('error', () => {});
    },
  };
}

test('guarantee 16: a failure after the headers cuts the answer off, and writes no file', async () => {
  const { url, output, path } = await start();
  for (const encoding of ['identity', 'gzip']) {
    const response = await fetch(`${url}/api/a/late`, { headers: { 'accept-encoding': encoding } });
    expect(response.status).toBe(200);
    await expect(response.text()).rejects.toThrow();
  }
  await expect.poll(() => output().match(/"cutOff":true/g)).toHaveLength(2);
  expect(output().match(/late\.yaml:3/g)).toHaveLength(2);
  await expect.poll(() => readdirSync(path('data'))).toEqual(['.keep']);
});

test.each(['identity', 'gzip'])('guarantee 16: a caller who leaves stops the run, quietly (%s)', async (encoding) => {
  const { open, running, output, path } = await start();
  const response = await open('/writing', { 'accept-encoding': encoding });
  expect(running()).toBe(1);
  response.destroy();
  await expect.poll(running).toBe(0);
  await expect.poll(output).toContain('"cutOff":true');
  expect(output()).not.toContain('"error"');
  expect(readdirSync(path('data'))).toEqual(['.keep']);
});

test('HEAD of a streamed answer stops its run', async () => {
  const { request, running } = await start();
  expect((await request('HEAD /api/a/endless')).status).toBe(200);
  await expect.poll(running).toBe(0);
});

test('limits: a caller who stops reading holds the run back, and is then dropped', async () => {
  const { open, running, output } = await start('limits: { stalledClient: 500ms }');
  const before = process.memoryUsage().rss;
  await open('/endless');
  await expect.poll(running).toBe(0);
  expect(process.memoryUsage().rss - before).toBeLessThan(150 * 2 ** 20);
  await expect.poll(output).toContain('"cutOff":true');
});

test('limits: a caller who stops sending is dropped, at any point of its request', async () => {
  const { url } = await start('limits: { stalledClient: 200ms }');
  const head = 'POST /api/a/echo HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 9\r\n';
  const dropped = ['', head, `${head}\r\n{`].map((sent) => {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').resume();
    socket.write(sent);
    return once(socket, 'close');
  });
  await Promise.all(dropped);
});

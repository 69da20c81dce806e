import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../harness.ts';

test('guarantee 17: two equal requests to an endpoint send different idempotency keys', async () => {
  const keys = [];
  const upstream = createServer((request, response) => {
    keys.push(request.headers['idempotency-key']);
    response.writeHead(204).end();
  }).listen(0, '127.0.0.1');
  await once(upstream, 'listening');
  onTestFinished(() => void upstream.close().closeAllConnections());
  const server = await serve({
    'apis/a.yaml': 'security: public\nendpoints:\n  POST /orders: { workspace: a/order }',
    'workspaces/a/order.yaml': `steps:\n  - http: { url: "http://127.0.0.1:${upstream.address().port}/", method: POST, idempotencyKey: true }`,
  });
  for (let count = 0; count < 2; count++) await server.request('POST /api/a/orders', { json: { item: 'A1' } });
  expect(new Set(keys).size).toBe(2);
});

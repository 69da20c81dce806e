import { expect, test } from 'vitest';
import { serve } from '../../harness.ts';

test('a request need not hold a required property that is readOnly, though an answer must', async () => {
  const server = await serve({
    'flow.config.yaml': 'server: { checkResponses: true }',
    'apis/a.yaml': `
      security: public
      schemas:
        Id: { type: integer, readOnly: true }
        Item:
          required: [id, name]
          properties: { id: { $ref: Id }, name: { type: string } }
      endpoints:
        POST /items:
          body: { schema: { type: array, items: { $ref: Item } } }
          respond: { body: "\${{ request.body[0] }}" }
          responses: { 200: { schema: Item } }`,
  });
  const post = (item) => server.request('POST /api/a/items', { json: [item] });
  expect((await post({})).json.errors).toEqual([{ field: 'body[0].name', message: 'is required' }]);
  expect((await post({ id: 1, name: 'x' })).status).toBe(200);
  expect((await post({ name: 'x' })).status).toBe(500);
  expect(server.output()).toContain('does not match its schema: body.id is required');
});

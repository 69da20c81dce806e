import { expect, test } from 'vitest';
import { asAdmin, serve } from '../harness.ts';
import { copyExample } from './example.ts';

test('the job history is paged through by its OpenAPI document, and reported', async () => {
  const server = await serve(copyExample());
  const manage = (line, json?) => server.request(line.replace(' /', ' /fmeapiv4/'), { json, headers: asAdmin });
  const names = ['catalogue', 'listItems', 'stockValue', 'priceInvoice'];
  for (let round = 0; round < 50; round++) {
    await Promise.all(
      Array.from({ length: 50 }, (_, index) =>
        manage('POST /jobs', { repository: 'shop', workspace: names[index % 4] }),
      ),
    );
  }
  await expect.poll(async () => (await manage('GET /jobs?status=queued&status=running')).json.totalCount).toBe(0);

  const paged = await manage('POST /jobs/sync', { repository: 'reports', workspace: 'endedJobs' });
  expect(paged.json).toMatchObject({ status: 'success', featureOutputCount: 2500 });
});

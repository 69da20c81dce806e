import { expect, test } from 'vitest';
import { asAdmin, serve } from '../harness.ts';
import { copyExample } from './example.ts';

test('the example has no problem, in any environment', () => {
  const { load } = copyExample();
  expect([...load().problems, ...load('production').problems]).toEqual([]);
});

test('the shop answers as its schemas say', async () => {
  const project = copyExample();
  project.write({
    'flow.config.yaml': project.read('flow.config.yaml').replace(/^server:/m, '$&\n  checkResponses: true'),
  });
  const { request, read } = await serve(project);
  expect((await request('/api/shop/ping')).json).toEqual({ ok: true });
  expect((await request('/api/shop/items?maker=Lumen&limit=1')).json).toMatchObject([{ code: 'MN-32', price: 449 }]);
  expect((await request('/api/shop/items/kb-01')).json).toMatchObject({ name: 'Mechanical keyboard', stock: 42 });
  expect((await request('/api/shop/items/none')).status).toBe(404);
  expect((await request('/api/shop/stock')).status).toBe(401);
  expect((await request('/api/shop/stock', { headers: asAdmin })).status).toBe(200);

  const invoice = JSON.parse(read('resources/invoice.json'));
  const price = () => request('POST /api/shop/invoices', { json: invoice });
  expect((await price()).json).toMatchObject({ currency: 'EUR', total: 2867.85, lines: { length: 2 } });
  invoice.invoice_items[0].Manufacturer = 'Nobody';
  expect((await price()).json).toMatchObject({ status: 422, detail: expect.stringContaining('Nobody') });
});

test('editing a workspace changes a cached answer, with no restart', async () => {
  const { request, read, edit } = await serve(copyExample());
  const prices = async () => (await request('/api/shop/items')).json.map(({ price }) => price);
  const before = await prices();
  const file = 'workspaces/shop/listItems.yaml';
  await edit({ [file]: read(file).replace('-price', 'price') });
  expect(await prices()).toEqual(before.toReversed());
});

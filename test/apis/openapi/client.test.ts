import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { generateSource } from 'oazapfts';
import { expect, test } from 'vitest';
import { makeProject, repository, serve } from '../../harness.ts';

test("a client that oazapfts generates from the example's export calls the example", async () => {
  const project = makeProject();
  for (const name of ['flow.config.yaml', 'apis', 'workspaces', 'resources']) {
    cpSync(join(repository, name), project.path(name), { recursive: true });
  }
  const contents = await generateSource(JSON.parse(project.cli(['export', 'shop']).stdout), {});
  const outfile = project.path('client.mjs');
  await build({ stdin: { contents, loader: 'ts', resolveDir: repository }, bundle: true, format: 'esm', outfile });
  const shop = await import(pathToFileURL(outfile).href);
  const { url } = await serve(project);
  shop.defaults.baseUrl = url + new URL(shop.defaults.baseUrl).pathname;

  expect(await shop.getPing()).toMatchObject({ status: 200, data: { ok: true } });
  expect((await shop.getItems({ limit: 2 })).data).toHaveLength(2);
  expect(await shop.getItemsByCode('KB-01')).toMatchObject({ status: 200, data: { code: 'KB-01' } });
  expect(await shop.getItemsByCode('none')).toMatchObject({ status: 404, data: { title: 'Not Found' } });
  const invoice = JSON.parse(readFileSync(project.path('resources/invoice.json'), 'utf8'));
  expect(await shop.postInvoices(invoice)).toMatchObject({ status: 200, data: { total: expect.any(Number) } });
  expect(await shop.getStock()).toMatchObject({ status: 401 });
});

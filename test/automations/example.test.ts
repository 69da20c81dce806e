import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyExample } from '../examples/example.ts';
import { asAdmin, serve, spawnServer } from '../harness.ts';
import { operate } from './fixtures.ts';

const line = (Manufacturer, index = 0) => ({ Item: 'A thing', Code: `C${index}`, Manufacturer, Price: 1, Quantity: 1 });
const invoiceOf = (lines) => JSON.stringify({ invoice_items: lines });
const tally = ({ jobs }, key = (job) => `${job.description} ${job.status}`) =>
  jobs.reduce((counts, job) => Object.assign(counts, { [key(job)]: (counts[key(job)] ?? 0) + 1 }), {});
const byWorkspace = (job) => `${job.workspace} ${job.status}`;

test('the sample invoice is decoded, looked up and ordered, and a manufacturer is added while it runs', async () => {
  const server = await serve(copyExample());
  const flow = operate(server, 'invoices');
  server.write({ 'data/invoices/first.json': server.read('resources/orders/invoice.json') });
  const first = await flow.nth(1);
  expect(tally(first, byWorkspace)).toEqual({
    'decodeInvoice success': 1,
    'getWorkspace success': 5,
    'appleOrder success': 2,
    'hasbroOrder success': 1,
    'mattelOrder success': 1,
    'samsungOrder success': 1,
    'invoices:tell success': 1,
  });
  expect(await flow.logOf(first.of('tell')[0])).toEqual(['Placed 5 orders for first.json']);
  expect(readdirSync(server.path('data/orders'))).toHaveLength(5);

  await server.edit({
    'workspaces/orders/legoOrder.yaml': server.read('workspaces/orders/appleOrder.yaml').replaceAll('apple', 'lego'),
    'resources/orders/manufacturers.csv': `${server.read('resources/orders/manufacturers.csv')}lego,legoOrder\n`,
  });
  server.write({ 'data/invoices/second.json': invoiceOf([line('LEGO')]) });
  expect(tally(await flow.nth(2), byWorkspace)).toMatchObject({ 'legoOrder success': 1 });
});

test('a bad line takes failure with its cause while the others go on, and a retry takes the run on from there', async () => {
  const project = copyExample();
  const makers = project.read('resources/orders/manufacturers.csv');
  project.write({
    'resources/orders/manufacturers.csv': `${makers}ghost,ghostOrder\nodd,getWorkspace\nflaky,flakyOrder\n`,
    'workspaces/orders/flakyOrder.yaml': project
      .read('workspaces/orders/appleOrder.yaml')
      .replace('steps:', 'steps:\n  - read: data/up.json'),
    'automations/invoices.yaml': project.read('automations/invoices.yaml').replace('delay: 5s', 'delay: 10ms'),
    'data/invoices/a.json': invoiceOf(['Apple', 'Nobody', 'Ghost', 'Odd', 'Flaky'].map(line)),
    'data/invoices/b.json': '{ "invoice_items": [ { "Item": ',
  });
  const server = await serve(project);
  const flow = operate(server, 'invoices');
  const trees = [await flow.nth(1), await flow.nth(2)];
  const mixed = trees.find(({ jobs }) => jobs.length > 1);
  expect(trees.map(({ status, unhandled }) => `${status} ${unhandled}`).sort()).toEqual(['failure 1', 'failure 4']);
  expect(tally(mixed)).toEqual({
    'item success': 1,
    'maker success': 4,
    'maker failure': 1,
    'order success': 1,
    'order failure': 5,
  });
  const log = (await flow.call('GET', '/automations/invoices/log')).text;
  for (const cause of [
    'No workspace orders from Nobody',
    'no workspace \\"orders/ghostOrder',
    'unlike its template',
    'b.json',
  ]) {
    expect(log).toContain(cause);
  }
  const metrics = (await server.request('/metrics', { headers: asAdmin })).text;
  expect(metrics).toContain('millrace_automation_unhandled_failures_total{automation="invoices"} 5');

  server.write({ 'data/up.json': '{}' });
  const failed = mixed.jobs.findLast(({ workspace }) => workspace === 'flakyOrder');
  expect((await flow.call('POST', `/jobs/${failed.id}/retry`)).status).toBe(202);
  const after = await flow.ended(mixed.id);
  expect(after.unhandled).toBe(3);
  expect(after.jobs.at(-1)).toMatchObject({ workspace: 'flakyOrder', status: 'success', parent: failed.id });
  expect((await flow.call('POST', `/jobs/${failed.id}/retry`)).status).toBeGreaterThanOrEqual(400);
});

test('the nightly automation writes the job history report', async () => {
  const server = await serve(copyExample());
  const flow = operate(server, 'nightly');
  expect((await flow.call('GET', '/automations/nightly')).json.triggers[0].nextTicks[0]).toMatch(/T0[01]:00:00/);
  expect((await flow.ended(await flow.fire('night'))).status).toBe('success');
  expect(existsSync(server.path('data/reports/job-history.html'))).toBe(true);
});

const lines = Number(process.env.CRASH_LINES ?? 400);
const kills = Number(process.env.CRASH_ROUNDS ?? 4);

test('guarantees 14 and 19: killed at any moment, each order is completed once and the merge fires once', {
  timeout: 90_000 + lines * 30,
}, async () => {
  const project = copyExample();
  const makers = ['Apple', 'Hasbro', 'Mattel', 'Samsung'];
  project.write({
    'automations/invoices.yaml': project.read('automations/invoices.yaml').replace('match:', 'settle: 20ms, match:'),
    'data/invoices/large.json': invoiceOf(Array.from({ length: lines }, (_, index) => line(makers[index % 4], index))),
  });
  const count = async (server, query) =>
    (await operate(server, 'invoices').call('GET', `/jobs?limit=1&${query}`)).json.totalCount;
  // Each kill comes once a further share of the jobs has ended, so that all of them fall inside the run.
  const shares = fc.sample(fc.nat(1800), { numRuns: kills, seed: Number(process.env.CRASH_SEED ?? 1), unbiased: true });
  for (const [round, share] of shares.sort((a, b) => a - b).entries()) {
    const server = await spawnServer(project);
    await expect
      .poll(() => count(server, 'status=success'), { timeout: 60_000 })
      .toBeGreaterThanOrEqual((share / 1000) * lines);
    const [{ pid }] = (await operate(server, 'invoices').call('GET', '/engines')).json.items;
    if (pid && round % 2 === 1) await sleep(process.kill(pid, 'SIGKILL') && share % 50);
    server.child.kill('SIGKILL');
    await server.exited;
  }

  const server = await spawnServer(project);
  const flow = operate(server, 'invoices');
  await expect
    .poll(async () => (await flow.runs()).map(({ status }) => status), { timeout: 60_000 + lines * 20 })
    .toEqual(['success']);
  expect(await count(server, 'status=success')).toBe(2 * lines + 2);
  expect(await count(server, '')).toBe(2 * lines + 2);
  const orders = readdirSync(project.path('data/orders')).filter((name) => !name.startsWith('.'));
  expect(new Set(orders.map((name) => /C\d+/.exec(project.read(`data/orders/${name}`))[0])).size).toBe(lines);
  expect(orders).toHaveLength(lines);
  const { items } = (await flow.call('GET', '/jobs?workspace=invoices:tell')).json;
  expect(await flow.logOf(items[0])).toEqual([`Placed ${lines} orders for large.json`]);
});

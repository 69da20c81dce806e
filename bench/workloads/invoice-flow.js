import { randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../harness/median.js';
import { millrace } from '../harness/millrace.js';
import { inRepository } from '../harness/paths.js';
import { progress } from '../harness/progress.js';
import { send } from '../harness/request.js';
import { startServer } from '../harness/server.js';
import { perSecond, verdict } from '../harness/table.js';

const LINES = 1000;
const token = randomBytes(32).toString('base64url');

/** The example's automation. `order` gives the steps of each manufacturer's workspace, from the example's. */
function makeProject(root, manufacturers, order) {
  const example = (path) => readFileSync(inRepository(path), 'utf8');
  for (const folder of ['automations', 'workspaces/orders', 'resources/orders', 'data/invoices']) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  cpSync(inRepository('workspaces/orders'), join(root, 'workspaces/orders'), { recursive: true });
  // The second that a file must lie still would be most of the time.
  writeFileSync(
    join(root, 'automations/invoices.yaml'),
    example('automations/invoices.yaml').replace('match:', 'settle: 10ms, match:'),
  );
  const names = Array.from({ length: manufacturers }, (_, index) => `maker${index}`);
  for (const name of names) {
    writeFileSync(
      join(root, `workspaces/orders/${name}.yaml`),
      order(example('workspaces/orders/appleOrder.yaml').replaceAll('apple', name)),
    );
  }
  writeFileSync(
    join(root, 'resources/orders/manufacturers.csv'),
    `manufacturer,workspace\n${names.map((name) => `${name},${name}\n`).join('')}`,
  );
  return names;
}

async function jobsPerSecond(bench, id, manufacturers, order) {
  const project = join(bench.scratch, id);
  const names = makeProject(project, manufacturers, order);
  const server = await startServer(millrace(bench, { project, env: { MILLRACE_ADMIN_TOKEN: token } }), {
    pinned: false,
  });
  const ask = async (path) =>
    JSON.parse(
      (await send(server.port, { path: `/fmeapiv4${path}`, headers: { Authorization: `Bearer ${token}` } })).text,
    );

  const rates = [];
  for (let round = 0; round <= bench.rounds; round++) {
    const lines = Array.from({ length: LINES }, (_, index) => {
      return {
        Item: 'A thing',
        Code: `C${index}`,
        Manufacturer: names[(round * LINES + index) % names.length],
        Price: 1,
        Quantity: 1,
      };
    });
    const started = performance.now();
    writeFileSync(join(project, `data/invoices/${round}.json`), JSON.stringify({ invoice_items: lines }));
    let runs = [];
    while (runs.length <= round || runs[0].status === 'running') {
      await sleep(10);
      runs = (await ask('/automations/invoices/runs')).items;
    }
    const seconds = (performance.now() - started) / 1000;
    const { totalCount } = await ask('/jobs?status=success&limit=1');
    if (totalCount !== (round + 1) * (2 * LINES + 2))
      throw new Error(`${totalCount} jobs succeeded in ${round + 1} runs`);
    // The first round starts the engine.
    if (round > 0) rates.push((2 * LINES + 2) / seconds);
    progress(`  ${round}/${bench.rounds} ${id}: ${perSecond((2 * LINES + 2) / seconds)}`);
  }
  await server.stop();
  return median(rates);
}

const logging = (workspace) => workspace.replace(/- write: .*/, '- log: Ordered ${{ row.code }}');
const row = (rate) => ({
  millrace: `${perSecond(rate)} jobs`,
  must: '≥ 5,000/s',
  reached: verdict({ must: rate >= 5000 }),
});

export const invoiceFlow = {
  id: 'B9',
  title: 'An invoice of 1,000 lines through its automation',
  async run(bench) {
    const few = await jobsPerSecond(bench, 'few', 4, logging);
    const many = await jobsPerSecond(bench, 'many', 2000, logging);
    const written = await jobsPerSecond(bench, 'written', 4, (workspace) => workspace);
    return [
      row(few),
      { workload: 'The same with 2,000 manufacturer workspaces', ...row(many) },
      { workload: 'The same with each order written to a file and synced, as in the example', ...row(written) },
    ];
  },
};

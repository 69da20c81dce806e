import { expectStatus } from '../harness/answers.js';
import { hono } from '../harness/hono.js';
import { copyProject, millrace } from '../harness/millrace.js';
import { nodeRed } from '../harness/node-red.js';
import { postJson } from '../harness/request.js';
import { startServer } from '../harness/server.js';
import { compareThroughput } from '../harness/throughput.js';
import { pingFlow } from '../peers/node-red/flows.js';
import { invoiceAsFunction, invoiceAsNodes } from '../peers/node-red/invoice.js';

const path = '/api/bench/invoices';
const ready = '/ping';
const manufacturers = ['Apple', 'Dell', 'Lenovo', 'Samsung', 'Logitech', 'Sony'];

// One line in five has no quantity, and is filtered out.
const lines = Array.from({ length: 20 }, (_, index) => ({
  Item: `Item ${index + 1}`,
  Manufacturer: manufacturers[index % manufacturers.length],
  Price: 19.5 + index * 12.25,
  Quantity: index % 5,
}));

const post = (items) => postJson(path, { invoice_id: 'INV-1001', invoice_items: items });

// Each breaks one rule of the schema, to show that every contender does validate.
const invalid = [
  postJson(path, { invoice_items: lines }),
  post([]),
  ...[{ Item: undefined }, { Manufacturer: 7 }, { Price: -1 }, { Quantity: 1.5 }].map((fault) =>
    post(lines.with(-1, { ...lines.at(-1), ...fault })),
  ),
];

export const invoice = {
  id: 'B2',
  title: 'POST a 20-line invoice',
  async run(bench) {
    const startFlow = (name, flow) =>
      startServer(nodeRed(bench, { name, flows: [...flow(path), ...pingFlow(ready)], ready }));
    const ours = await startServer(millrace(bench, { project: copyProject(bench.scratch, 'invoice') }));
    const peers = [
      { server: await startServer(hono(bench)), must: 0.75, aim: 0.95 },
      { server: await startFlow('Node-RED as one function', invoiceAsFunction), aim: 2 },
      { server: await startFlow('Node-RED as nodes', invoiceAsNodes), must: 10 },
    ];
    for (const server of [ours, ...peers.map((peer) => peer.server)]) {
      for (const request of invalid) await expectStatus(server, request, 400);
    }
    return compareThroughput(bench, post(lines), ours, peers);
  },
};

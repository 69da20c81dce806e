import { hono } from '../harness/hono.js';
import { copyProject, millrace } from '../harness/millrace.js';
import { nodeRed } from '../harness/node-red.js';
import { startServer } from '../harness/server.js';
import { compareThroughput } from '../harness/throughput.js';
import { pingFlow } from '../peers/node-red/flows.js';

const path = '/api/bench/ping';

export const manualResponse = {
  id: 'B1',
  title: 'GET a manual JSON response',
  async run(bench) {
    const ours = await startServer(millrace(bench, { project: copyProject(bench.scratch, 'ping') }));
    return compareThroughput(bench, { path }, ours, [
      { server: await startServer(hono(bench)), must: 0.8, aim: 1 },
      { server: await startServer(nodeRed(bench, { flows: pingFlow(path), ready: path })) },
    ]);
  },
};

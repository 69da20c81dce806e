import { randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inBench } from './paths.js';
import { postJson } from './request.js';

const adminToken = randomUUID();

/** `ready` must be a GET endpoint of the flows, since Node-RED listens before they have started. */
export function nodeRed({ scratch, peers }, { name = 'Node-RED', flows, ready, deployable = false }) {
  const folder = mkdtempSync(join(scratch, 'node-red-'));
  writeFileSync(join(folder, 'flows.json'), JSON.stringify(flows));
  return {
    name,
    command: (port) => [
      peers.node,
      inBench('peers/node_modules/node-red/red.js'),
      ...['--settings', inBench('peers/node-red/settings.cjs'), '--userDir', folder, '--port', String(port)],
    ],
    env: { BENCH_ADMIN_TOKEN: deployable ? adminToken : '' },
    log: join(folder, 'node-red.log'),
    ready,
  };
}

/** The request behind the editor's Deploy button. `type` is `full`, or `nodes` for only those that changed. */
export function deployment(flows, type) {
  return postJson('/flows', flows, { Authorization: `Bearer ${adminToken}`, 'Node-RED-Deployment-Type': type });
}

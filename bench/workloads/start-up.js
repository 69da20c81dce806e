import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expectSameAnswers } from '../harness/answers.js';
import { median } from '../harness/median.js';
import { residentMemory } from '../harness/memory.js';
import { millrace } from '../harness/millrace.js';
import { nodeRed } from '../harness/node-red.js';
import { inRepository } from '../harness/paths.js';
import { progress } from '../harness/progress.js';
import { interleave } from '../harness/rounds.js';
import { startServer } from '../harness/server.js';
import { milliseconds, times, verdict } from '../harness/table.js';
import { pingFlow } from '../peers/node-red/flows.js';

const path = '/api/shop/ping';
const notInProject = new Set(['bench', 'data', 'dist', 'docs', 'node_modules', 'src', 'test']);
const megabytes = (value) => `${Math.round(value)} MB`;

/** A copy leaves the developer's own store, secrets and waiting files alone. */
function copyExample(scratch) {
  const project = join(scratch, 'example');
  for (const name of readdirSync(inRepository(''))) {
    if (name.startsWith('.') || notInProject.has(name)) continue;
    cpSync(inRepository(name), join(project, name), { recursive: true });
  }
  return project;
}

function row(workload, [ours, peer], unit, { must, aim }) {
  const ratio = ours / peer;
  return {
    workload,
    millrace: unit(ours),
    peer: `Node-RED: ${unit(peer)}`,
    ratio: times(ratio),
    must: must && `≤ ${must}x`,
    aim: aim && `≤ ${aim}x`,
    reached: verdict({ must: must && ratio <= must, aim: aim && ratio <= aim }),
  };
}

export const startUp = {
  id: 'B5',
  title: 'Start the example project',
  async run(bench) {
    const contenders = [
      millrace(bench, { project: copyExample(bench.scratch), ready: path }),
      nodeRed(bench, { flows: pingFlow(path), ready: path }),
    ];

    // This untimed start also fills the file cache, and lets each create its files.
    const servers = [];
    for (const contender of contenders) servers.push(await startServer(contender, { pinned: false }));
    await expectSameAnswers(servers, { path });
    await Promise.all(servers.map((server) => server.stop()));

    const results = await interleave(contenders, Math.max(5, bench.rounds), async (contender, label) => {
      const { startMs, pid, stop } = await startServer(contender, { pinned: false });
      await sleep(bench.seconds * 1000);
      const memory = residentMemory(pid);
      await stop();
      progress(`${label}: ${milliseconds(startMs)}, ${megabytes(memory.own)}`);
      return { startMs, ...memory };
    });

    const medians = (figure) => results.map((starts) => median(starts.map((start) => start[figure])));
    return [
      row('Start to first answer', medians('startMs'), milliseconds, { must: 1, aim: 0.5 }),
      row('Idle memory of the server process', medians('own'), megabytes, { must: 1 }),
      row('Idle memory with child processes', medians('withChildren'), megabytes, {}),
    ];
  },
};

import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expectSameAnswers } from '../harness/answers.js';
import { median } from '../harness/median.js';
import { progress } from '../harness/progress.js';
import { interleave } from '../harness/rounds.js';
import { milliseconds, times, verdict } from '../harness/table.js';
import { timeToLive } from '../harness/time-to-live.js';
import { requestsPerSecond, startLoad } from '../harness/wrk.js';
import { editedPath, millraceContender, nodeRedContender } from './reload-contenders.js';

const editsPerRound = 10;
// Long enough that no watcher takes two edits for one.
const pauseMs = 500;
const mustMs = 250;
const aimMs = 100;

async function editUnderLoad(contender, nextEdit) {
  const load = startLoad(contender, { pathsFile: contender.pathsFile }, 600);
  const agent = new Agent({ keepAlive: true });
  const edits = [];
  try {
    await sleep(pauseMs);
    while (edits.length < editsPerRound) {
      const edit = nextEdit();
      const change = contender.prepare(edit);
      edits.push(await timeToLive(contender, { path: editedPath, agent, change, isNew: (body) => body.edit === edit }));
      await sleep(pauseMs);
    }
  } finally {
    agent.destroy();
    await load.stop();
  }
  const { badStatuses, socketErrors } = await load.summary();
  return {
    durations: edits.map(({ ms }) => ms),
    failed: edits.reduce((sum, { failed }) => sum + failed, badStatuses + socketErrors),
  };
}

function summarize(rounds) {
  const durations = rounds.flatMap((round) => round.durations);
  const failed = rounds.reduce((sum, round) => sum + round.failed, 0);
  const ms = median(durations);
  const worst = milliseconds(Math.max(...durations));
  return { ms, failed, text: `${milliseconds(ms)} (worst ${worst}), ${failed} failed in ${durations.length} edits` };
}

export const reload = {
  id: 'B4',
  title: 'Edit one file of 500 under load, until it is live',
  async run(bench) {
    const contenders = [
      await millraceContender(bench),
      await nodeRedContender(bench, 'Node-RED, 500 endpoints, full deploy', 'full'),
      await nodeRedContender(bench, 'Node-RED, 500 endpoints, partial deploy', 'nodes'),
    ];
    await expectSameAnswers(contenders, { path: editedPath });
    progress('  the answers agree; warming up');
    for (const contender of contenders) {
      await requestsPerSecond(contender, { pathsFile: contender.pathsFile }, bench.seconds);
    }

    let edits = 0;
    const results = await interleave(contenders, bench.rounds, async (contender, label) => {
      const round = await editUnderLoad(contender, () => ++edits);
      progress(`${label}: ${summarize([round]).text}`);
      return round;
    });

    const [ours, ...peers] = results.map(summarize);
    const within = (limit) => ours.failed === 0 && ours.ms <= limit;
    return peers.map((peer, index) => ({
      millrace: ours.text,
      peer: `${contenders[index + 1].name}: ${peer.text}`,
      ratio: times(ours.ms / peer.ms),
      must: `≤ ${mustMs} ms, none failed`,
      aim: `≤ ${aimMs} ms`,
      reached: verdict({ must: within(mustMs), aim: within(aimMs) }),
    }));
  },
};

import { expectSameAnswers } from './answers.js';
import { median } from './median.js';
import { progress } from './progress.js';
import { interleave } from './rounds.js';
import { perSecond, rateRow } from './table.js';
import { requestsPerSecond } from './wrk.js';

/** One row for each peer. A peer is `{ server, must, aim }`, whose targets are multiples of its rate. */
export async function compareThroughput({ seconds, rounds }, request, ours, peers) {
  const servers = [ours, ...peers.map(({ server }) => server)];
  await expectSameAnswers(servers, request);
  progress('  the answers agree; warming up');
  // On one core the optimizing compiler competes with the requests, and Node-RED takes seconds to reach its pace.
  for (const server of servers) await requestsPerSecond(server, request, seconds);

  const rates = await interleave(servers, rounds, async (server, label) => {
    const rate = await requestsPerSecond(server, request, seconds);
    progress(`${label}: ${perSecond(rate)}`);
    return rate;
  });
  const [ourRate, ...peerRates] = rates.map(median);

  return peers.map(({ server, ...targets }, index) => rateRow(ourRate, server.name, peerRates[index], targets));
}

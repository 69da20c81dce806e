import { setTimeout as sleep } from 'node:timers/promises';
import { send } from './request.js';

const limitMs = 30_000;
const patienceMs = 50;

/**
 * Times `change()` from its start until `path` first gives an answer that `isNew`, and counts the probes that
 * failed meanwhile. A probe is not waited for beyond `patienceMs`, so a lost one does not add to the time.
 */
export async function timeToLive(server, { path, agent, change, isNew }) {
  let liveAt;
  let failed = 0;
  let refusal;
  const probe = async () => {
    const answer = await send(server.port, { path }, { agent, timeoutMs: 2000 }).catch(() => undefined);
    if (answer?.status !== 200) failed++;
    else if (isNew(JSON.parse(answer.text))) liveAt ??= performance.now();
  };

  const changedAt = performance.now();
  const pending = [
    change().catch((error) => {
      refusal = error;
    }),
  ];
  while (liveAt === undefined) {
    if (refusal) throw refusal;
    if (performance.now() - changedAt > limitMs) throw new Error(`${server.name} never served the edit to ${path}`);
    pending.push(probe());
    await Promise.race([pending.at(-1), sleep(patienceMs)]);
    await sleep(2);
  }
  await Promise.all(pending);
  return { ms: liveAt - changedAt, failed };
}

import { expect } from 'vitest';
import { asAdmin } from '../harness.ts';

/** The management API of one automation. */
export function operate(server, name = 'flow') {
  const ask = (line, json?) => server.request(line.replace(' /', ' /fmeapiv4/'), { headers: asAdmin, json });
  const runs = async () => (await ask(`GET /automations/${name}/runs`)).json.items.reverse();
  const tree = async (run) => (await ask(`GET /automations/${name}/runs/${run}?limit=1000`)).json;
  const logOf = async ({ id }) => (await ask(`GET /jobs/${id}/log`)).json.items.map(({ message }) => message);
  const operator = {
    ask,
    runs,
    tree,
    fire: async (message = {}, trigger = 'go') =>
      (await ask(`POST /automations/${name}/triggers/${trigger}`, message)).json.run,
    async ended(run) {
      await expect.poll(async () => (await tree(run)).status).not.toBe('running');
      return tree(run);
    },
    /** Waits until there are this many runs, and all have ended. Gives their trees, oldest first. */
    async settled(count) {
      await expect
        .poll(async () => (await runs()).map(({ status }) => status !== 'running'))
        .toEqual(Array(count).fill(true));
      return Promise.all((await runs()).map(({ id }) => tree(id)));
    },
    /** What the jobs of these runs logged, leaving out those that failed. */
    async said(...trees) {
      const jobs = trees.flatMap((one) => one.jobs).filter(({ status }) => status === 'success');
      return (await Promise.all(jobs.map(logOf))).flat();
    },
  };
  return operator;
}

export const tally = ({ jobs }, key = (job) => `${job.description} ${job.status}`) =>
  jobs.reduce((counts, job) => Object.assign(counts, { [key(job)]: (counts[key(job)] ?? 0) + 1 }), {});

/** Time passes only by `set`. */
export function fakeClock(start) {
  let now = Date.parse(start);
  const sleepers = new Set();
  return {
    now: () => now,
    sleep: (milliseconds, signal) =>
      new Promise((resolve) => {
        const wake = () => {
          signal.removeEventListener('abort', wake);
          sleepers.delete(sleeper);
          resolve();
        };
        const sleeper = { until: now + milliseconds, wake };
        if (signal.aborted) return resolve();
        sleepers.add(sleeper);
        signal.addEventListener('abort', wake);
      }),
    idle: () => expect.poll(() => sleepers.size).toBeGreaterThan(0),
    /** Resolves once what woke is asleep again. */
    async set(time) {
      await this.idle();
      now = Date.parse(time);
      for (const sleeper of [...sleepers]) if (sleeper.until <= now) sleeper.wake();
      await this.idle();
    },
  };
}

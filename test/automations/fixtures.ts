import { expect } from 'vitest';
import { asAdmin } from '../harness.ts';

/** The management calls of one automation. */
export function operate(server, name) {
  const call = (method, path, json?) => server.request(`${method} /fmeapiv4${path}`, { headers: asAdmin, json });
  const own = (method, path, json?) => call(method, `/automations/${name}${path}`, json);
  const runs = async () => (await own('GET', '/runs')).json.items;
  async function run(id) {
    const { json } = await own('GET', `/runs/${id}?limit=1000`);
    for (let page = json.jobs; page.length === 1000; json.jobs.push(...page)) {
      page = (await own('GET', `/runs/${id}?limit=1000&after=${page.at(-1).id}`)).json.jobs;
    }
    return { ...json, of: (action) => json.jobs.filter((job) => job.description === action) };
  }
  async function ended(id, timeout = 20_000) {
    const status = async () => (await own('GET', `/runs/${id}?limit=1`)).json.status;
    await expect.poll(status, { timeout }).toMatch(/success|failure/);
    return run(id);
  }
  return {
    call,
    own,
    runs,
    run,
    ended,
    fire: async (trigger, message = {}) => (await own('POST', `/triggers/${trigger}`, message)).json.run,
    /** Waits for the run with this number, counted from 1, to end. */
    async nth(number, timeout?) {
      await expect.poll(async () => (await runs()).length).toBeGreaterThanOrEqual(number);
      return ended((await runs()).at(-number).id, timeout);
    },
    logOf: async (job) => (await call('GET', `/jobs/${job.id}/log`)).json.items.map(({ message }) => message),
    causeOf: async (job) => (await call('GET', `/jobs/${job.id}`)).json.statusMessage,
  };
}

export const outline = ({ jobs }) => jobs.map(({ description, status }) => `${description} ${status}`).sort();

export function fakeClock(start) {
  let time = Date.parse(start);
  const sleepers = new Set<{ until: number; wake(): void }>();
  return {
    sleepers,
    now: () => time,
    sleep: (milliseconds, signal) =>
      new Promise<void>((resolve) => {
        if (signal.aborted) return resolve();
        const sleeper = { until: time + milliseconds, wake };
        function wake() {
          sleepers.delete(sleeper);
          signal.removeEventListener('abort', wake);
          resolve();
        }
        sleepers.add(sleeper);
        signal.addEventListener('abort', wake);
      }),
    /** Waits until the trigger sleeps, moves the time, and waits until it sleeps again. */
    async reach(moment) {
      await expect.poll(() => sleepers.size, { interval: 1 }).toBeGreaterThan(0);
      time = typeof moment === 'number' ? time + moment : Date.parse(moment);
      for (const { until, wake } of [...sleepers]) if (until <= time) wake();
      await expect.poll(() => sleepers.size, { interval: 1 }).toBeGreaterThan(0);
    },
  };
}

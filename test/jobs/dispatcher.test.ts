import { expect, test } from 'vitest';
import { DataError } from '../../src/values/data-error.ts';
import { isAlive, newJob, rig } from './rig.ts';

const single = { main: { concurrency: 1 } };

test('an engine starts at its first job, and the end is on disk when it is told', async () => {
  const { jobs, store, run } = await rig();
  expect(jobs.engines()).toMatchObject([{ name: 'main', pid: undefined, queues: ['Default'] }]);
  const { job, result } = await run('echo', { payload: 'hello' });
  expect(result.body).toBe('hello');
  expect(await store.job(job.id)).toMatchObject({ status: 'success', attempt: 1, engineName: 'main' });
  expect(jobs.queues()).toMatchObject([{ queued: 0, running: 0, ended: { success: 1 } }]);
  expect(jobs.ended(job.id)).toBeUndefined();
  expect((await run('throw')).ending).toMatchObject({ status: 'failure', statusMessage: 'a bug' });
});

test('questions and results carry bytes, and a refusal reaches the job', async () => {
  const answers = [({ bytes }) => bytes, () => Promise.reject(new DataError('notFound', 'no such thing'))];
  const { run } = await rig({ answer: async (question) => answers.shift()(question) });
  expect([...(await run('ask')).result.body]).toEqual([1, 2]);
  expect((await run('ask')).ending.statusMessage).toBe('no such thing');
});

test('jobs go by priority, then first in, first out', async () => {
  const order = [];
  const queues = { urgent: { priority: 9 } };
  const { jobs } = await rig({ engines: single, queues, onEnd: ({ job }) => void order.push(job.id) });
  const ids = await jobs.submit(['Default', 'urgent', 'Default', 'urgent'].map((queue) => newJob('noop', { queue })));
  await Promise.all(ids.map((id) => jobs.ended(id)));
  expect(order).toEqual([ids[1], ids[3], ids[0], ids[2]]);
});

test('work spreads over the engines that serve its queue', async () => {
  const { jobs, hold } = await rig({
    engines: { a: { properties: ['big'] }, b: {}, c: { properties: ['big'] } },
    queues: { heavy: { repositories: ['reports'], engines: { match: "engine.properties.includes('big')" } } },
  });
  expect([jobs.queueFor('reports'), jobs.queueFor('shop')]).toEqual(['heavy', 'Default']);
  for (let count = 0; count < 4; count++) await hold({ queue: 'heavy' });
  expect(jobs.engines().map((engine) => engine.jobs.length)).toEqual([2, 0, 2]);
});

test('a job waits for its lock, and for its time, without holding others up', async () => {
  const { store, hold, submit, release, run } = await rig();
  const first = await hold({ locks: ['a'] });
  const second = await submit('noop', { locks: ['a'] });
  const notBefore = Date.now() + 100;
  const { job } = await run('noop', { notBefore });
  expect((await store.job(job.id)).timeStarted).toBeGreaterThanOrEqual(notBefore);
  expect((await store.job(second.id)).status).toBe('queued');
  await release(first);
  expect((await second.ended).ending.status).toBe('success');
});

test.each(['startBy', 'endBy'])('time in the queue counts towards %s', async (deadline) => {
  const { run } = await rig({ engines: {} });
  expect(await run('noop', { [deadline]: Date.now() + 30 })).toMatchObject({
    interruption: 'expired',
    ending: { status: 'failure', attempt: 0, statusMessage: expect.stringContaining('expired') },
  });
});

test('a running job expires by its own limit, or else by limits.job', async () => {
  const { run } = await rig({ limits: { job: '40ms' } });
  expect((await run('hold', { maxRuntime: 60 })).ending.statusMessage).toMatch(/expired.*60ms$/);
  expect((await run('hold')).ending.statusMessage).toMatch(/expired.*40ms \(limits.job\)/);
  expect((await run('hold', { endBy: Date.now() + 200 })).interruption).toBe('expired');
});

test('queued and running jobs can be cancelled, and the engine lives on', async () => {
  const { jobs, store, hold, submit } = await rig({ engines: single });
  const running = await hold();
  const queued = await submit('noop');
  const [{ pid }] = jobs.engines();
  expect([await jobs.cancel(queued.id), await jobs.cancel(running.id)]).toEqual([true, true]);
  expect(await jobs.cancel(running.id)).toBe(false);
  expect(await store.job(queued.id)).toMatchObject({ status: 'cancelled', timeStarted: null });
  expect(jobs.engines()).toMatchObject([{ pid, restarts: 0 }]);
});

test('cancelling an endless loop kills its engine, and its neighbour reruns uncharged', async () => {
  const { jobs, hold, holds, release } = await rig();
  const neighbour = await hold();
  const loop = await hold({}, 'spin');
  holds.clear();
  expect(await jobs.cancel(loop.id)).toBe(true);
  expect(await release(neighbour)).toMatchObject({ job: { attempt: 2, strikes: 0 }, ending: { status: 'success' } });
});

test('a changed engine finishes its jobs and exits, while its successor takes new ones', async () => {
  const { jobs, hold, release, configure, run } = await rig();
  const old = await hold();
  const [{ pid }] = jobs.engines();
  configure({});
  expect(jobs.engines()).toMatchObject([{ pid }]);
  configure({ engines: single });
  expect((await run('noop')).ending.status).toBe('success');
  expect(await release(old)).toMatchObject({ effects: String(pid), job: { attempt: 1 } });
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test("a removed queue's jobs go to their repository's queue, or the default", async () => {
  const { jobs, submit, configure } = await rig({ engines: {}, queues: { old: {} } });
  const waiting = [await submit('noop', { queue: 'old' }), await submit('noop', { queue: 'old', repository: 'x' })];
  const queues = { fresh: { repositories: ['shop'] } };
  configure({ engines: {}, queues });
  expect(jobs.queues()).toMatchObject([
    { name: 'Default', queued: 1 },
    { name: 'fresh', queued: 1 },
  ]);
  configure({ queues });
  for (const { ended } of waiting) expect((await ended).ending.status).toBe('success');
});

test('a log can be read while its job runs, and a flood is cut at limits.jobLog', async () => {
  const { store, hold, run } = await rig({ limits: { jobLog: '100KB' } });
  const { id } = await hold();
  await expect.poll(() => store.jobLog(id, 0, 10)).toMatchObject([{ message: 'holding' }]);
  const lines = await store.jobLog((await run('flood')).job.id, 0, 10_000);
  expect(lines.pop().message).toContain('limits.jobLog');
  expect(lines.length).toBeLessThan(3000);
  expect(lines.every(({ message }, index) => message === `line ${index}`)).toBe(true);
});

test('a job is charged its own CPU time and memory, and not its neighbour', async () => {
  const { hold, release, run } = await rig();
  const idle = await hold();
  const { ending } = await run('burn');
  expect(ending.cpuTime).toBeGreaterThanOrEqual(50);
  expect(ending.peakMemoryUsage).toBeGreaterThan(150 * 2 ** 20);
  expect((await release(idle)).ending.cpuTime).toBeLessThan(ending.cpuTime);
});

test('payloads too large to stay in memory still reach the engine and onEnd', async () => {
  const { jobs, submit, configure } = await rig({ engines: {} });
  const payload = 'x'.repeat(12 * 2 ** 20);
  const all = [];
  for (let count = 0; count < 4; count++) all.push(await submit('echo', { payload }));
  await jobs.cancel(all[3].id);
  expect((await all[3].ended).job.payload.length).toBe(payload.length);
  configure({});
  expect((await all[2].ended).result.body.length).toBe(payload.length);
});

test('a job whose onEnd throws ends as a failure', async () => {
  const { run } = await rig({ onEnd: () => Promise.reject(new Error('a bug')) });
  expect((await run('noop')).ending).toMatchObject({
    status: 'failure',
    statusMessage: expect.stringMatching(/a bug/),
  });
});

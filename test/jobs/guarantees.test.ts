import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { bundle, scratchFolder, worker } from '../store/fixtures.ts';
import { entry, isAlive, newJob, rig } from './rig.ts';

const server = bundle('test/jobs/fixture-server.ts');
const unavailable = { code: 'unavailable', disclosure: { status: 503 } };

/** Starts a server, gives it a job, and kills it once the job runs. */
async function killedWhileRunning(workspace) {
  const folder = scratchFolder();
  await (await rig({ folder })).close();
  const child = fork(server, [folder, worker, entry], { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'message');
  const heard = {};
  child.on('message', (message) => Object.assign(heard, message));
  child.send(newJob(workspace));
  await expect.poll(() => heard.acknowledged && heard.hold).toBeTruthy();
  child.kill('SIGKILL');
  await once(child, 'exit');
  return { folder, id: heard.hold, pids: heard.pids };
}

test('guarantee 14: an acknowledged job survives kill -9 of the server, and runs', async () => {
  const { folder, id } = await killedWhileRunning('hold');
  const { jobs, release } = await rig({ folder });
  const ended = await release({ id, ended: jobs.ended(id) });
  expect(ended).toMatchObject({ job: { strikes: 0 }, ending: { status: 'success' } });
});

test('guarantee 14: what follows a job is committed with its end, once, though its engine was killed', async () => {
  const followers = [];
  const onEnd = ({ job }) =>
    job.workspace === 'hold'
      ? {
          add: [newJob('noop')],
          entries: [{ space: 's', key: 'k', value: 'v' }],
          committed: (ids) => followers.push(...ids),
        }
      : undefined;
  const { jobs, store, hold, holds, release } = await rig({ onEnd });
  const job = await hold();
  holds.clear();
  process.kill(jobs.engines()[0].pid, 'SIGKILL');
  expect((await release(job)).ending).toMatchObject({ status: 'success', attempt: 2 });
  expect(followers).toHaveLength(1);
  expect(await store.entry('s', 'k')).toBe('v');
  await expect.poll(() => store.job(followers[0])).toMatchObject({ status: 'success' });
});

test('guarantee 14: the end of an attempt that is not the current one commits nothing', async () => {
  const { store, hold, release } = await rig({ onEnd: () => ({ add: [newJob('noop')] }) });
  const job = await hold();
  store.started({ id: job.id, attempt: 2, engineName: 'other', engineHost: 'other', timeStarted: Date.now() });
  await expect(release(job)).rejects.toMatchObject({ code: 'conflict' });
  expect(await store.pending(0, 10)).toMatchObject([{ id: job.id }]);
});

test('guarantee 15: a job that kills its engine fails after three tries, and its neighbours are not charged', async () => {
  const { jobs, logged, hold, holds, submit, release } = await rig();
  const neighbours = [await hold(), await hold()];
  holds.clear();
  const culprit = await submit('crash');
  for (const neighbour of neighbours) {
    expect(await release(neighbour)).toMatchObject({ job: { attempt: 2, strikes: 0 }, ending: { status: 'success' } });
  }
  const { ending } = await culprit.ended;
  expect(ending).toMatchObject({ status: 'failure', attempt: 3, statusMessage: expect.stringContaining('SIGKILL') });
  expect(jobs.engines()[0].restarts).toBe(3);
  expect(logged).toContain('going down');
});

test('guarantee 15: tries are counted across restarts of the server', async () => {
  const first = await rig();
  const job = await first.hold({}, 'holdThenCrash');
  const crashed = first.release(job).catch(() => {});
  await expect.poll(() => first.store.pending(0, 1)).toMatchObject([{ strikes: 1, attempt: 2 }]);
  await first.close();
  await crashed;
  const { jobs } = await rig({ folder: first.folder, answer: async () => {} });
  expect(await jobs.ended(job.id)).toMatchObject({ job: { strikes: 3, attempt: 4 }, ending: { status: 'failure' } });
});

test('guarantee 15: a crash that a job shared counts after a restart, and its neighbour is spared another', async () => {
  const first = await rig();
  const [neighbour, culprit] = [await first.hold(), await first.hold({}, 'holdThenCrash')];
  const crashed = first.release(culprit).catch(() => {});
  await expect.poll(() => first.store.pending(0, 2)).toMatchObject([{ attempt: 2 }, { attempt: 1, isSuspect: true }]);
  await first.close();
  await crashed;
  const { jobs } = await rig({ folder: first.folder, answer: async () => {} });
  expect(await Promise.all([jobs.ended(neighbour.id), jobs.ended(culprit.id)])).toMatchObject([
    { job: { strikes: 0, attempt: 3 }, ending: { status: 'success' } },
    { job: { strikes: 3, attempt: 3 }, ending: { status: 'failure' } },
  ]);
});

test('guarantee 15: an engine that hangs as it starts is replaced each time, and charges no job', async () => {
  const greetings = ['hang', undefined, 'hang'];
  const { jobs, run, logged } = await rig({ greeting: () => greetings.pop(), startLimit: 2000 });
  expect(await run('noop')).toMatchObject({ job: { attempt: 1, strikes: 0 }, ending: { status: 'success' } });
  process.kill(jobs.engines()[0].pid, 'SIGKILL');
  await expect.poll(() => jobs.engines()[0].pid).toBeUndefined();
  expect(await run('noop')).toMatchObject({ job: { attempt: 1, strikes: 0 }, ending: { status: 'success' } });
  expect(greetings).toEqual([]);
  expect(logged.filter((line) => line === 'the engine "main" did not start within 2s').length).toBeGreaterThan(1);
});

test.each(['fillHeap', 'fillBuffers'])('guarantee 15: %s meets the memory cap, which is named', async (workspace) => {
  const { run } = await rig({ engines: { main: { memory: '160MB' } } });
  expect((await run(workspace)).ending.statusMessage).toContain('out of memory (engines.main.memory is 160MB)');
});

test('guarantee 15: an engine that cannot start charges no job', async () => {
  const greetings = ['refuse', 'refuse', 'refuse'];
  const { run, logged } = await rig({ greeting: () => greetings.pop() });
  expect(await run('noop')).toMatchObject({ job: { attempt: 1, strikes: 0 }, ending: { status: 'success' } });
  expect(logged.join()).toContain('this engine will not start');
});

test('guarantee 15: a blocked engine, and what it started, exit when the server is killed', async () => {
  const { pids } = await killedWhileRunning('spin');
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});

test('guarantee 22: a full queue refuses with 503 and keeps nothing, until there is room', async () => {
  const { jobs, store, submit } = await rig({ engines: {}, limits: { queuedJobs: 2 } });
  const outcomes = await Promise.allSettled([submit('noop'), submit('noop'), submit('noop')]);
  expect(outcomes[2].reason).toMatchObject({ ...unavailable, message: expect.stringContaining('limits.queuedJobs') });
  expect(await store.pending(0, 10)).toHaveLength(2);
  await jobs.cancel(outcomes[0].value.id);
  await submit('noop');
});

test('guarantee 22: an end outlasts a full disk, with no second run and no second onEnd', async () => {
  let asked = 0;
  const { outage, hold, release, submit, run } = await rig({ onEnd: () => void asked++ });
  const job = await hold();
  outage.isOn = true;
  await expect(submit('noop')).rejects.toMatchObject(unavailable);
  const ended = release(job);
  await expect.poll(() => outage.refused).toBeGreaterThan(2);
  outage.isOn = false;
  expect((await ended).ending).toMatchObject({ status: 'success', attempt: 1 });
  expect(asked).toBe(1);
  expect((await run('noop')).ending.status).toBe('success');
});

test('guarantee 23: engines ignore signals, and a stop lets running jobs finish and starts no others', async () => {
  const { jobs, store, hold, release, submit } = await rig({ engines: { main: { concurrency: 1 } } });
  const running = await hold();
  const queued = await submit('noop');
  const [{ pid }] = jobs.engines();
  for (const signal of ['SIGINT', 'SIGTERM']) process.kill(pid, signal);
  const stopped = jobs.stop(60_000);
  await expect(submit('noop')).rejects.toMatchObject(unavailable);
  expect((await release(running)).ending).toMatchObject({ status: 'success', attempt: 1 });
  await stopped;
  expect(isAlive(pid)).toBe(false);
  expect(await store.pending(0, 10)).toMatchObject([{ id: queued.id, attempt: 0 }]);
  await expect(queued.ended).rejects.toMatchObject(unavailable);
});

test.each(['hold', 'spin'])('guarantee 23: past the grace, a job that does "%s" is handed back', async (workspace) => {
  const { jobs, store, hold } = await rig();
  const { id } = await hold({}, workspace);
  const [{ pid }] = jobs.engines();
  await jobs.stop(20);
  expect(isAlive(pid)).toBe(false);
  expect((await store.job(id)).status).toBe('queued');
  expect(await store.pending(0, 10)).toMatchObject([{ id, strikes: 0 }]);
});

test('guarantee 23: a stop does not wait for ever for a store that is away', async () => {
  const { jobs, store, outage, hold, release } = await rig();
  const job = await hold();
  outage.isOn = true;
  const refused = expect(release(job)).rejects.toMatchObject({ code: 'unavailable' });
  await expect.poll(() => outage.refused).toBeGreaterThan(0);
  await jobs.stop(20);
  await refused;
  expect(await store.pending(0, 10)).toHaveLength(1);
});

import { existsSync, renameSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { ServerLog } from '../../src/server/log.ts';
import { startServer } from '../../src/server/server.ts';
import { adminToken, makeProject } from '../harness.ts';
import { fakeClock } from './fixtures.ts';

const automation = (trigger, action = 'when: false, steps: [{ log: x }]') => ({
  'automations/a.yaml': `{ triggers: { t: ${trigger} }, actions: { x: { from: t, ${action} } } }`,
});
const schedule = (cron, more = '') => automation(`{ schedule: { cron: "${cron}", ${more} } }`);

/** A server on a fake clock, which notes the message of each run in `fired`. */
async function start(project, time) {
  const clock = fakeClock(time);
  const fired = [];
  let output = '';
  const log = new ServerLog({ write: (lines) => (output += lines) });
  const variables = { MILLRACE_ADMIN_TOKEN: adminToken };
  const server = await startServer({ directory: project.root, variables, port: 0, log, clock });
  onTestFinished(() => server.stop(0));
  const { conductor } = server.reconciler.runtime;
  const fire = conductor.fire.bind(conductor);
  conductor.fire = async (firing, ...rest) => {
    const run = await fire(firing, ...rest);
    fired.push(firing.message.time?.slice(5, 16) ?? `${firing.message.event} ${firing.message.name}`);
    return run;
  };
  await clock.reach(0);
  const idle = () => expect.poll(() => conductor.runs.open.size).toBe(0);
  return {
    clock,
    fired,
    conductor,
    idle,
    stop: () => server.stop(),
    output() {
      log.flush();
      return output;
    },
    async pass(...moments) {
      for (const moment of moments) await idle().then(() => clock.reach(moment));
    },
    async edit(changes) {
      const before = server.reconciler.runtime.revision.id;
      project.write(changes);
      await expect.poll(() => server.reconciler.runtime.revision.id).not.toBe(before);
    },
  };
}

test('guarantee 21: a schedule fires once on both days that the clocks change, also across a restart', async () => {
  const nightly = schedule('30 2 * * *', 'timezone: Europe/Berlin');
  const spring = await start(makeProject(nightly), '2027-03-27T12:00Z');
  await spring.pass('2027-03-28T00:30Z', '2027-03-28T01:30Z', '2027-03-28T02:30Z', '2027-03-29T00:30Z');
  expect(spring.fired).toEqual(['03-28T01:30', '03-29T00:30']);

  const project = makeProject(nightly);
  const autumn = await start(project, '2027-10-30T12:00Z');
  await autumn.pass('2027-10-31T00:30Z');
  await autumn.stop();
  const later = await start(project, '2027-10-31T01:10Z');
  await later.pass('2027-10-31T01:30Z', '2027-11-01T01:30Z');
  expect([...autumn.fired, ...later.fired]).toEqual(['10-31T00:30', '11-01T01:30']);
});

test.each([
  ['once', ['01-01T03:00']],
  ['all', ['01-01T01:00', '01-01T02:00', '01-01T03:00']],
  ['skip', []],
])('guarantee 21: ticks that passed while the server was down follow missed: %s', async (missed, expected) => {
  const project = makeProject(schedule('0 * * * *', `missed: ${missed}`));
  await (await start(project, '2027-01-01T00:30Z')).stop();
  const server = await start(project, '2027-01-01T03:30Z');
  await server.pass(1000, 1000, 1000);
  expect(server.fired).toEqual(expected);
});

test('guarantee 21: a tick is skipped while the last run is still going', async () => {
  const slow = 'retry: { delay: 1h }, steps: [{ fail: not yet }]';
  const server = await start(makeProject(automation('{ schedule: { cron: "0 * * * *" } }', slow)), '2027-01-01T00:30Z');
  await server.clock.reach('2027-01-01T01:00Z');
  await server.clock.reach('2027-01-01T02:00Z');
  expect(server.fired).toEqual(['01-01T01:00']);
  expect(server.output()).toContain('the last run is still going');
});

test('guarantee 21: a stop outlasts a restart, and starting again replays nothing', async () => {
  const project = makeProject({
    ...schedule('0 * * * *', 'missed: all'),
    'automations/b.yaml': '{ triggers: { t: { schedule: { cron: "0 0 1 6 *" } } }, actions: {} }',
  });
  const first = await start(project, '2027-01-01T00:30Z');
  await first.conductor.override('a', true, 'ana');
  await first.stop();
  const server = await start(project, '2027-01-01T05:30Z');
  expect(server.conductor.isStopped('a')).toBe(true);
  await server.conductor.override('a', false, 'ana');
  await expect.poll(() => server.clock.sleepers.size).toBe(2);
  await server.pass('2027-01-01T06:00Z');
  await expect.poll(() => server.fired).toEqual(['01-01T06:00']);
});

test('guarantee 13: an edited schedule never fires in both forms, and an untouched one is left running', async () => {
  const server = await start(makeProject(schedule('0 * * * *')), '2027-01-01T00:30Z');
  const [sleeper] = server.clock.sleepers;
  await server.edit(automation('{ schedule: { cron: "0 * * * *" } }', 'when: false, steps: [{ log: other }]'));
  expect([...server.clock.sleepers]).toEqual([sleeper]);
  await server.pass('2027-01-01T01:00Z');
  await server.edit(schedule('0,20 1,3 * * *'));
  await server.pass('2027-01-01T01:20Z', '2027-01-01T02:00Z', '2027-01-01T03:00Z');
  expect(server.fired).toEqual(['01-01T01:00', '01-01T01:20', '01-01T03:00']);
  expect(server.clock.sleepers.size).toBe(1);
});

const folder = (more) => automation(`{ directory: { path: data/in, poll: 1s, settle: 2s, ${more} } }`);
const settled = [1000, 1000, 1000, 1000];

test('guarantee 20: a file counts once it is still, temporary files never, and a start catches up', async () => {
  const project = makeProject(folder('events: [create, modify, delete]'));
  const server = await start(project, '2027-01-01T00:00Z');
  project.write({ 'data/in/.a.swp': 'x', 'data/in/a~': 'x', 'data/in/~$a.xlsx': 'x', 'data/in/a.part': 'x' });
  for (const content of ['1', '12', '123', '1234']) {
    project.write({ 'data/in/a': content });
    await server.pass(1000);
  }
  expect(server.fired).toEqual([]);
  project.write({ 'data/in/b': 'b', 'data/in/same': 'same' });
  await server.pass(...settled);
  expect(server.fired.sort()).toEqual(['create a', 'create b', 'create same']);
  await server.stop();

  project.write({ 'data/in/a': 'another', 'data/in/b': null, 'data/in/c': 'c' });
  const later = await start(project, '2027-01-02T00:00Z');
  await later.pass(...settled);
  expect(later.fired.sort()).toEqual(['create c', 'delete b', 'modify a']);
});

test('guarantee 20: a folder that cannot be read deletes nothing', async () => {
  const project = makeProject({
    ...folder('events: [create, delete], match: "*.{csv,json}"'),
    'data/in/a.csv': 'a',
    'data/in/b.txt': 'b',
  });
  const server = await start(project, '2027-01-01T00:00Z');
  await server.pass(...settled);
  renameSync(project.path('data/in'), project.path('data/away'));
  await server.pass(...settled);
  expect(server.output()).toContain('data/in cannot be read');
  renameSync(project.path('data/away'), project.path('data/in'));
  await server.pass(...settled);
  expect(server.fired).toEqual(['create a.csv']);
});

test('moveTo takes a file away once its run has succeeded, and replaces nothing', async () => {
  const project = makeProject({ ...folder('moveTo: data/done'), 'data/in/a': 'first' });
  const server = await start(project, '2027-01-01T00:00Z');
  await server.pass(...settled);
  project.write({ 'data/in/a': 'second' });
  await server.pass(...settled, 1000);
  expect(server.fired).toEqual(['create a', 'create a']);
  expect([existsSync(project.path('data/in/a')), project.read('data/done/a')]).toEqual([false, 'first']);
});

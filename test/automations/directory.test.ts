import { appendFileSync, existsSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve } from '../harness.ts';
import { fakeClock, operate } from './operate.ts';

const watching = (options, steps = '') => ({
  'automations/flow.yaml': `triggers:\n  drop: { directory: { path: data/in, ${options} } }\nactions:\n  say: { from: drop, steps: [${steps} { log: "\${{ drop.event }} \${{ drop.name }}" }] }`,
});
const events = async (server, count) => operate(server).said(...(await operate(server).settled(count)));

/** Lets time pass for a trigger that polls. */
function ticking() {
  const clock = fakeClock('2027-01-01T00:00Z');
  const pass = async (milliseconds) => {
    for (let passed = 0; passed < milliseconds; passed += 200)
      await clock.set(new Date(clock.now() + 200).toISOString());
  };
  return { clock, pass };
}

test('guarantee 20: a file counts once it has stopped changing, and temporary files never do', async () => {
  const { clock, pass } = ticking();
  const temporary = ['.a.csv.swp', 'a.csv~', '~$a.csv', 'b.csv.part', 'c.tmp'].map((name) => [`data/in/${name}`, 'x']);
  const server = await serve(
    { ...watching('poll: 200ms'), 'data/in/a.csv': 'x', ...Object.fromEntries(temporary) },
    { clock },
  );
  for (let write = 0; write < 5; write++) {
    await pass(600);
    appendFileSync(server.path('data/in/a.csv'), 'more');
  }
  expect(await operate(server).runs()).toEqual([]);
  await pass(1400);
  expect(await events(server, 1)).toEqual(['create a.csv']);
});

test('guarantee 20: a start catches up with what changed, and repeats nothing', async () => {
  const files = watching('settle: 20ms, events: [create, modify, delete]');
  const first = await serve({ ...files, 'data/in/same': '1', 'data/in/changed': '1', 'data/in/gone': '1' });
  await events(first, 3);
  await first.server.stop();
  first.write({ 'data/in/changed': '22', 'data/in/gone': null, 'data/in/new': '1' });
  const second = await serve(first);
  await events(second, 6);
  second.write({ 'data/in/last': '1' });
  expect((await events(second, 7)).slice(3).sort()).toEqual([
    'create last',
    'create new',
    'delete gone',
    'modify changed',
  ]);
});

test('guarantee 20: a folder that cannot be read deletes nothing', async () => {
  const { clock, pass } = ticking();
  const server = await serve(
    { ...watching('poll: 200ms, settle: 200ms, events: [create, delete]'), 'data/in/a': '1' },
    { clock },
  );
  await pass(600);
  renameSync(server.path('data/in'), server.path('data/away'));
  await pass(3000);
  expect(server.output()).toContain('data/in cannot be read');
  renameSync(server.path('data/away'), server.path('data/in'));
  await pass(3000);
  expect(await events(server, 1)).toEqual(['create a']);
});

test('moveTo takes a file away once its run has succeeded, and leaves one that failed', async () => {
  const files = watching('settle: 20ms, moveTo: data/done', '{ read: "${{ drop.path }}" },');
  const server = await serve({ ...files, 'data/in/good.json': '{}', 'data/in/bad.json': '{' });
  await events(server, 2);
  await expect.poll(() => existsSync(server.path('data/done/good.json'))).toBe(true);
  expect(['good', 'bad'].map((name) => existsSync(server.path(`data/in/${name}.json`)))).toEqual([false, true]);
});

import { expect, test } from 'vitest';
import { serve } from '../harness.ts';
import { fakeClock, operate } from './operate.ts';

const scheduled = (options, more = '') => ({
  'automations/flow.yaml': `triggers:\n  tick: { schedule: { ${options} } }\nactions:\n  say: { from: tick, ${more} steps: [{ log: "\${{ tick.time }}" }] }`,
});

async function start(files, time) {
  const clock = fakeClock(time);
  const server = await serve(files, { clock });
  const flow = operate(server);
  await clock.idle();
  return {
    server,
    clock,
    flow,
    /** Each in turn, letting its run end. */
    async pass(...times) {
      for (const next of times) {
        await clock.set(next);
        await flow.settled((await flow.runs()).length);
      }
    },
    ticks: async (count) => (await flow.said(...(await flow.settled(count)))).map((tick) => tick.slice(5, 16)),
  };
}

const halfHours = (from, count) =>
  Array.from({ length: count }, (_, index) => new Date(Date.parse(from) + index * 1_800_000).toISOString());

test('guarantee 21: a time that the clocks skip fires once, and so does one that they repeat', async () => {
  const files = scheduled('cron: "30 2 * * *", timezone: Europe/Berlin');
  const spring = await start(files, '2027-03-27T22:00Z');
  await spring.pass(...halfHours('2027-03-27T23:00Z', 10), '2027-03-29T00:30Z');
  expect(await spring.ticks(2)).toEqual(['03-28T01:30', '03-29T00:30']);

  const autumn = await start(files, '2027-10-30T22:00Z');
  await autumn.pass(...halfHours('2027-10-30T23:00Z', 10), '2027-11-01T01:30Z');
  expect(await autumn.ticks(2)).toEqual(['10-31T00:30', '11-01T01:30']);
});

test.each([
  ['once', ['01-01T01:00', '01-01T04:00']],
  ['skip', ['01-01T01:00']],
  ['all', ['01-01T01:00', '01-01T02:00', '01-01T03:00', '01-01T04:00']],
])('guarantee 21: across a restart no tick fires twice, and with missed: %s these do', async (missed, expected) => {
  const first = await start(scheduled(`cron: "0 * * * *", missed: ${missed}`), '2027-01-01T00:30Z');
  await first.pass('2027-01-01T01:00Z');
  await first.server.server.stop();
  const again = await start(first.server, '2027-01-01T01:00Z');
  await again.server.server.stop();
  const later = await start(first.server, '2027-01-01T04:10Z');
  await later.pass('2027-01-01T04:11Z', '2027-01-01T04:12Z', '2027-01-01T04:13Z', '2027-01-01T04:14Z');
  expect(await later.ticks(expected.length)).toEqual(expected);
});

test('guarantee 21: a tick is skipped while the last run is going, and starting again replays nothing', async () => {
  const files = {
    ...scheduled('cron: "0 * * * *"', 'queue: slow,'),
    'flow.config.yaml': `queues: { slow: { engines: { match: "false" } } }`,
  };
  const { server, clock, flow } = await start(files, '2027-01-01T00:30Z');
  await clock.set('2027-01-01T01:00Z');
  await clock.set('2027-01-01T02:00Z');
  expect(server.output()).toContain('the last run is still going');
  await server.edit({ 'flow.config.yaml': 'queues: { slow: {} }' });
  await flow.settled(1);

  await flow.ask('POST /automations/flow/stop');
  await server.server.stop();
  const later = fakeClock('2027-01-01T05:30Z');
  const restarted = operate(await serve(server, { clock: later }));
  expect((await restarted.ask('GET /automations/flow')).json.status).toBe('stopped');
  await restarted.ask('POST /automations/flow/start');
  await later.set('2027-01-01T06:00Z');
  expect(await restarted.said(...(await restarted.settled(2)))).toEqual([
    '2027-01-01T01:00:00.000Z',
    '2027-01-01T06:00:00.000Z',
  ]);
});

test('guarantee 13: an edited schedule never fires in both forms', async () => {
  const { server, pass, ticks } = await start(scheduled('cron: "0 * * * *"'), '2027-01-01T00:30Z');
  await pass('2027-01-01T01:00Z');
  await server.edit(scheduled('cron: "0,45 1,3 * * *"'));
  await pass('2027-01-01T01:45Z', '2027-01-01T02:00Z', '2027-01-01T03:00Z');
  expect(await ticks(3)).toEqual(['01-01T01:00', '01-01T01:45', '01-01T03:00']);
});

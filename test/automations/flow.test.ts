import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { asAdmin, problemsOf, serve } from '../harness.ts';
import { operate, tally } from './operate.ts';

const parked = `queues: { slow: { engines: { match: "engine.name == 'none'" } } }`;
const merging = (work = '', more = '') =>
  `
triggers:
  go: { manual: {} }
actions:
  item:
    from: go
    steps: [{ split: items }, { emit: each }]
  work:
    from: item.each
    when: item.value != 'skip'
    ${work}
    steps:
      - filter: item.value == 'bad'
      - fail: no good
  done: { from: work, merge: go }
  fine:
    from: done
    steps:
      - log: fine \${{ done.succeeded }} \${{ done.failed }} of \${{ go.items.length }}
  poor:
    from: done.failure
    steps:
      - log: poor \${{ done.succeeded }} \${{ done.failed }} \${{ done.errors[0].message }}
${more}`.slice(1);

test('guarantee 19: a merge fires once, with no children, a false when, retries, or a failure', async () => {
  const flow = operate(await serve({ 'automations/flow.yaml': merging('retry: { attempts: 2, delay: 10ms }') }));
  const outcome = async (items) => flow.said(await flow.ended(await flow.fire({ items })));
  expect(await outcome(['a', 'b', 'c'])).toEqual(['fine 3 0 of 3']);
  expect(await outcome([])).toEqual(['fine 0 0 of 0']);
  expect(await outcome(['skip', 'skip'])).toEqual(['fine 0 0 of 2']);
  expect(await outcome(['a', 'bad'])).toEqual([expect.stringMatching(/^poor 1 1 .*no good$/)]);
  expect(tally((await flow.settled(4))[3])).toMatchObject({ 'work failure': 2, 'work success': 1 });
});

test('guarantee 19: a failure that an action reads leaves the merge a success, and a cancelled job does not', async () => {
  const handler =
    '  sorry:\n    from: work.failure\n    steps:\n      - log: sorry, ${{ item.value }} was ${{ work.error.code }}';
  const server = await serve({
    'automations/flow.yaml': merging('', handler),
    'automations/held.yaml': merging('queue: slow'),
    'flow.config.yaml': parked,
  });
  const flow = operate(server);
  const run = await flow.ended(await flow.fire({ items: ['a', 'bad'] }));
  expect([run.status, ...(await flow.said(run))]).toEqual(['success', 'sorry, bad was failed', 'fine 1 1 of 2']);

  const held = operate(server, 'held');
  const id = await held.fire({ items: ['a'] });
  await expect.poll(async () => (await held.tree(id)).jobs.length).toBe(2);
  await held.ask(`POST /jobs/${(await held.tree(id)).jobs[1].id}/cancel`);
  expect(await held.said(await held.ended(id))).toEqual([expect.stringMatching(/^poor 0 1 /)]);
});

test('guarantee 18: a run ends on the revision that it began on, though renamed and restarted meanwhile', async () => {
  const first = await serve({ 'automations/flow.yaml': merging('queue: slow'), 'flow.config.yaml': parked });
  const id = await operate(first).fire({ items: ['a'] });
  await expect.poll(async () => (await operate(first).tree(id)).jobs.length).toBe(2);
  await first.server.stop();
  first.write({
    'automations/flow.yaml': null,
    'automations/renamed.yaml': merging().replaceAll('fine', 'changed'),
    'flow.config.yaml': 'queues: { slow: {} }',
  });
  const flow = operate(await serve(first));
  expect(await flow.said(await flow.ended(id))).toEqual(['fine 1 0 of 1']);
});

test('guarantee 1: a webhook needs an operator or a signature, and a repeated delivery counts once', async () => {
  const server = await serve(
    {
      'flow.config.yaml': `
        users:
          ana: { token: "\${{ secrets.ANA }}" }
        connections:
          github: { type: webhook, scheme: github, secret: "\${{ secrets.SIGNING }}" }
          stripe: { type: webhook, scheme: stripe, secret: "\${{ secrets.SIGNING }}" }`,
      'automations/flow.yaml': `
        triggers:
          go: { webhook: {} }
          push: { webhook: { connection: github } }
          pay: { webhook: { connection: stripe } }
        actions:
          say:
            from: [go, push, pay]
            steps:
              - log: \${{ row.body.id }} \${{ row.query.q }} \${{ row.headers.authorization }}`,
    },
    { variables: { ANA: 'ana-token-that-is-long-enough', SIGNING: 'signing-secret' } },
  );
  const json = { id: 'e1' };
  const sign = (prefix = '') =>
    createHmac('sha256', 'signing-secret')
      .update(prefix + JSON.stringify(json))
      .digest('hex');
  const post = async (path, headers = {}) =>
    (await server.request(`POST /hooks/flow/${path}`, { json, headers })).status;
  const now = Math.floor(Date.now() / 1000);
  const stripe = (time) => ({ 'stripe-signature': `t=${time},v1=${sign(`${time}.`)}` });
  const github = { 'x-hub-signature-256': `sha256=${sign()}`, 'x-github-delivery': 'd1' };

  expect([await post('go'), await post('go', { authorization: 'Bearer ana-token-that-is-long-enough' })]).toEqual([
    401, 403,
  ]);
  expect([
    await post('push'),
    await post('push', { 'x-hub-signature-256': `sha256=${sign('x')}` }),
    await post('pay', stripe(now - 600)),
  ]).toEqual([401, 401, 401]);
  expect(await post('go?q=1', asAdmin)).toBe(202);
  expect((await Promise.all([post('push', github), post('push', github)])).sort()).toEqual([200, 202]);
  expect([await post('pay', stripe(now)), await post('pay', stripe(now + 1))]).toEqual([202, 200]);
  const flow = operate(server);
  expect((await flow.said(...(await flow.settled(3)))).map((text) => text.trim())).toEqual(['e1 1', 'e1', 'e1']);

  await flow.ask('POST /automations/flow/stop');
  expect(await post('go', asAdmin)).toBe(409);
});

test('a job trigger follows another job, and a loop of them ends at limits.triggerHops', async () => {
  const server = await serve({
    'flow.config.yaml': 'limits: { triggerHops: 3 }',
    'workspaces/a/again.yaml': 'steps:\n  - log: again',
    'automations/flow.yaml':
      'triggers:\n  ended: { job: { workspace: a/again } }\nactions:\n  again: { from: ended, run: a/again }',
  });
  const flow = operate(server);
  await flow.ask('POST /jobs', { repository: 'a', workspace: 'again' });
  await expect.poll(() => server.output()).toContain('limits.triggerHops');
  expect(await flow.said(...(await flow.settled(3)))).toEqual(['again', 'again', 'again']);
});

test('a job that emits too many messages fails, and none of them leaves', async () => {
  const flow = operate(
    await serve({ 'flow.config.yaml': 'limits: { messages: 2 }', 'automations/flow.yaml': merging() }),
  );
  const run = await flow.ended(await flow.fire({ items: ['a', 'b', 'c'] }));
  expect(tally(run)).toEqual({ 'item failure': 1, 'poor success': 1 });
  expect(await flow.said(run)).toEqual([expect.stringContaining('limits.messages')]);
});

test('check reports every mistake in the graph in one run', () => {
  const problems = problemsOf({
    'workspaces/a/split.yaml': 'parameters: { file: { type: file } }\nsteps:\n  - emit: Line',
    'automations/flow.yaml': `
      triggers:
        drop: { directory: { path: data/in } }
        tick: { schedule: { cron: "" } }
      actions:
        item: { from: drop, run: a/split, with: { file: "\${{ drop.pth }}" } }
        port: { from: item.Lien, run: a/split }
        lost: { from: dorp, run: a/split, with: { file: data/a.json, flie: x } }
        side: { from: drop, when: item.n > 0, steps: [{ log: x }] }
        free: { from: drop, run: "a/\${{ drop.name }}" }
        one: { from: two, steps: [{ log: x }] }
        two: { from: one, steps: [{ log: x }] }`,
  });
  const expected = [
    /:3:.*five fields/,
    /:5:.*"pth"; did you mean "path"/,
    /:6:.*"Lien"; did you mean "Line"/,
    /:6:.*requires the parameter "file"/,
    /:7:.*"dorp"; did you mean "drop"/,
    /:7:.*no parameter "flie"/,
    /:8:.*"item"/,
    /:9:.*needs a "template"/,
    /:11:.*cycle/,
  ];
  expect(problems).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

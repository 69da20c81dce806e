import { expect, test } from 'vitest';
import { serve } from '../harness.ts';
import { operate, outline } from './fixtures.ts';

const flow = (work = '') => `
    triggers:
      go: { manual: }
    actions:
      line:
        from: go
        steps: [{ split: lines }, { emit: Line }]
      work:
        from: line.Line
        when: line.skip != true
        run: t/work
        with:
          file: \${{ line.file }}
        ${work}
      done: { from: work, merge: go }
      good:
        from: done
        steps:
          - log: \${{ done.succeeded }} and \${{ done.failed }}
      bad:
        from: done.failure
        steps:
          - log: \${{ done.succeeded }} and \${{ done.failed }}`;
const work = `
    parameters: { file: { type: file } }
    steps:
      - read: \${{ params.file }}`;
const files = (automation) => ({
  'automations/a.yaml': automation,
  'workspaces/t/work.yaml': work,
  'data/here.json': '[]',
});
const here = { file: 'data/here.json' };
const absent = { file: 'data/absent.json' };
const hasFailed = (a, id) => expect.poll(async () => outline(await a.run(id))).toContain('work failure');

test('guarantee 19: a merge fires once with no children, with a false when, and after retries', async () => {
  const a = operate(await serve(files(flow('retry: { attempts: 3, delay: 1ms }'))), 'a');
  for (const lines of [[], [{ skip: true }]]) {
    expect(outline(await a.ended(await a.fire('go', { lines })))).toEqual(['good success', 'line success']);
  }
  const run = await a.ended(await a.fire('go', { lines: [here, absent] }));
  expect(outline(run)).toEqual(['bad success', 'line success', ...Array(3).fill('work failure'), 'work success']);
  expect(await a.logOf(run.of('bad')[0])).toEqual(['1 and 1']);
});

test('guarantee 19: a cancelled job is not retried, and sends the merge to failure', async () => {
  const a = operate(await serve(files(flow('retry: { attempts: 9, delay: 1h }'))), 'a');
  const id = await a.fire('go', { lines: [absent] });
  await hasFailed(a, id);
  const [failed, waiting] = (await a.run(id)).of('work');
  expect((await a.call('POST', `/jobs/${failed.id}/retry`)).status).toBe(422);
  await a.call('POST', `/jobs/${waiting.id}/cancel`);
  expect(outline(await a.ended(id))).toEqual(['bad success', 'line success', 'work cancelled', 'work failure']);
});

test('guarantee 19: a merge waits for handlers and inner merges, but not for a merge beside it', async () => {
  const more = `
      mend:
        from: work.failure
        steps:
          - log: \${{ work.error.code }} in \${{ line.file }}
      each: { from: work, merge: line }
      after: { from: each, steps: [{ log: after }] }
      beside: { from: after, merge: go }
      last: { from: [good, beside], merge: go }
      end: { from: last, steps: [{ log: end }] }`;
  const a = operate(await serve(files(flow() + more)), 'a');
  const run = await a.ended(await a.fire('go', { lines: [here, absent] }));
  expect(run.status).toBe('success');
  expect(run.jobs.slice(-2).map(({ description }) => description)).toEqual(['good', 'end']);
  expect(['after', 'good', 'bad', 'end'].map((action) => run.of(action).length)).toEqual([2, 1, 0, 1]);
  expect(await a.logOf(run.of('mend')[0])).toEqual(['notFound in data/absent.json']);
});

test('a retried job takes its chain on after a restart, once, and a merge that has fired stays so', async () => {
  const first = await serve(files(`${flow()}\n      next: { from: work, steps: [{ log: '\${{ line.file }}' }] }`));
  const id = await operate(first, 'a').fire('go', { lines: [absent] });
  const [failed] = (await operate(first, 'a').ended(id)).of('work');
  await first.server.stop();
  first.write({ [absent.file]: '[]' });

  const a = operate(await serve(first), 'a');
  const answers = await Promise.all([1, 2].map(() => a.call('POST', `/jobs/${failed.id}/retry`)));
  expect(answers.map(({ status }) => status).sort()).toEqual([202, 422]);
  const run = await a.ended(id);
  expect(run.status).toBe('success');
  expect(outline(run)).toEqual(['bad success', 'line success', 'next success', 'work failure', 'work success']);
  expect(await a.logOf(run.of('next')[0])).toEqual([absent.file]);
});

test('guarantee 18: a chain ends on the revision that it began on, though renamed and restarted meanwhile', async () => {
  const first = await serve(files(flow('retry: { attempts: 2, delay: 1h }')));
  const id = await operate(first, 'a').fire('go', { lines: [absent] });
  await hasFailed(operate(first, 'a'), id);
  await first.edit({ 'automations/a.yaml': null, 'workspaces/t/work.yaml': null, 'workspaces/t/other.yaml': work });
  await first.server.stop();

  const a = operate(await serve(first), 'a');
  await a.call('POST', `/jobs/${(await a.run(id)).of('work')[1].id}/cancel`);
  expect(await a.logOf((await a.ended(id)).of('bad')[0])).toEqual(['0 and 1']);
});

test('a message is stored once however many jobs follow from it, and goes when its run has succeeded', async () => {
  const server = await serve(files(flow('retry: { attempts: 2, delay: 1h }')));
  const a = operate(server, 'a');
  const { store } = server.server.reconciler.runtime.work;
  const id = await a.fire('go', { mark: 'only-once', lines: [absent, here, here] });
  await hasFailed(a, id);
  const jobs = await Promise.all((await a.run(id)).jobs.map((job) => store.job(job.id)));
  expect(JSON.stringify([jobs, ...(await store.entries(`automation run ${id}`))]).match(/only-once/g)).toHaveLength(1);
  const done = await a.ended(await a.fire('go', { lines: [here] }));
  expect((await store.entries(`automation run ${done.id}`)).size).toBe(0);
});

test('a job that emits too many messages fails, and none of them leaves', async () => {
  const a = operate(await serve({ ...files(flow()), 'flow.config.yaml': 'limits: { messages: 2 }' }), 'a');
  const run = await a.ended(await a.fire('go', { lines: [here, here, here] }));
  expect(outline(run)).toEqual(['bad success', 'line failure']);
  expect(await a.causeOf(run.of('line')[0])).toContain('limits.messages');
});

test('a job trigger follows any job of its workspace, and a loop of them stops at limits.triggerHops', async () => {
  const server = await serve({
    'flow.config.yaml': 'limits: { triggerHops: 3 }',
    'workspaces/t/echo.yaml': 'steps: [{ log: echo }]',
    'automations/a.yaml': `
      triggers: { ended: { job: { workspace: t/echo } } }
      actions: { again: { from: ended, when: ended.job.status == 'success', run: t/echo } }`,
  });
  const a = operate(server, 'a');
  await a.call('POST', '/jobs', { repository: 't', workspace: 'echo' });
  await expect.poll(server.output).toContain('limits.triggerHops');
  expect(await a.runs()).toHaveLength(3);
});

import { expect, test } from 'vitest';
import { stateSpace, withState } from '../../../src/runtime/state.ts';
import { makeProject, problemsOf, serve } from '../../harness.ts';
import { opened, scratchFolder } from '../../store/fixtures.ts';

const sync = `
    parameters: { fail: { type: boolean, default: false } }
    state: { since: "1970-01-01" }
    steps:
      - read: data/changes.csv
      - filter: row.changed > state.since
      - remember: { since: { max: changed } }
      - respond: {}
      - filter: params.fail
      - fail: on purpose`;

test('a workspace remembers on success only, and keeps its value when nothing is new', () => {
  const project = makeProject({
    'workspaces/a/sync.yaml': sync,
    'data/changes.csv': 'changed\n2027-01-01\n2027-01-02\n',
  });
  const run = (...more) => project.cli(['run', 'a/sync', ...more]);
  expect(run('-p', 'fail=true').status).toBe(1);
  expect(JSON.parse(run().stdout)).toHaveLength(2);
  expect(JSON.parse(run().stdout)).toEqual([]);
  project.write({ 'data/changes.csv': 'changed\n2027-01-02\n2027-01-03\n' });
  expect(JSON.parse(run().stdout)).toEqual([{ changed: '2027-01-03' }]);
});

test('runs that share a state never overlap, also through call, and it outlasts a restart', async () => {
  const first = await serve({
    'apis/a.yaml':
      'security: public\nendpoints:\n  POST /next: { workspace: a/next }\n  POST /via: { workspace: a/via }',
    'workspaces/a/via.yaml': 'steps:\n  - call: a/next',
    'workspaces/a/next.yaml':
      'state: { n: 0 }\nsteps:\n  - set:\n      n: ${{ state.n + 1 }}\n  - remember: { n: { last: n } }',
  });
  const replies = await Promise.all(
    Array.from({ length: 20 }, (_, index) => first.request(`POST /api/a/${index % 2 ? 'next' : 'via'}`)),
  );
  expect(replies.map(({ json }) => json[0].n).sort((a, b) => a - b)).toEqual(
    Array.from({ length: 20 }, (_, index) => index + 1),
  );
  await first.server.stop();
  expect((await (await serve(first)).request('POST /api/a/next')).json).toEqual([{ n: 21 }]);
});

test('the command exits after a run whose only wait is its commit', () => {
  const project = makeProject({
    'workspaces/a/next.yaml': 'state: { n: 0 }\nsteps:\n  - remember: { n: { count: "*" } }',
  });
  expect(project.cli(['run', 'a/next'], { timeout: 10_000 })).toMatchObject({ status: 0, stdout: '[{}]\n' });
});

test('check reports a name that state does not declare', () => {
  expect(
    problemsOf({
      'workspaces/a/sync.yaml': sync
        .replace('remember: { since', 'remember: { snice')
        .replace('state.since', 'state.sinc'),
    }),
  ).toEqual([
    expect.stringMatching(/:5:\d+: error: .*did you mean "since"/),
    expect.stringMatching(/:6:\d+: error: unknown state "snice"; did you mean "since"/),
  ]);
});

test('a run outside a server does not undo what a job remembered meanwhile in a state that it only read', async () => {
  const folder = scratchFolder();
  const store = await opened(folder);
  await withState(folder, ['a/read', 'a/changed'], async (states) => {
    await store.commit({ entries: [{ space: stateSpace, key: 'a/read', value: '{"n":1}' }] });
    states.set('a/changed', { n: 2 });
  });
  expect(Object.fromEntries(await store.entries(stateSpace))).toEqual({ 'a/read': '{"n":1}', 'a/changed': '{"n":2}' });
});

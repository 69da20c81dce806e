import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { command, makeProject } from '../harness.ts';

const files = {
  'workspaces/a/b.yaml': `
    steps:
      - clone: { count: 3, as: n }
      - id: odd
        filter: row.n % 2 == 1
      - set: { n: 7 }
      - respond: { body: done }
      - set: { late: true }
      - write: data/out.json`,
};

test('--inspect prints what leaves a step or a port, and runs nothing after it', () => {
  const project = makeProject(files);
  const inspect = (step) => JSON.parse(project.cli(['run', 'a/b', '--inspect', step]).stdout);
  expect(inspect('odd')).toEqual([{ n: 1 }]);
  expect(inspect('odd.failed')).toEqual([{ n: 0 }, { n: 2 }]);
  expect(inspect('clone')).toHaveLength(3);
  expect(inspect('5')).toEqual([{ n: 7, late: true }]);
  expect(existsSync(project.path('data/out.json'))).toBe(false);
});

test('--inspect says what is wrong with a name', () => {
  const project = makeProject(files);
  const refusal = (step) => project.cli(['run', 'a/b', '--inspect', step]).stderr;
  expect(refusal('od')).toContain('did you mean "odd"?');
  expect(refusal('odd.faild')).toContain('did you mean "failed"?');
  expect(refusal('set')).toContain('give its number: 3 or 5');
});

test('a long run shows its progress on a terminal, and nowhere else', ({ skip }) => {
  const project = makeProject({
    'workspaces/a/b.yaml':
      'steps:\n  - clone: 2000\n  - script: slow.js\n  - aggregate: { fields: { n: { count: "*" } } }',
    'slow.js':
      'let wait = 600; export default () => new Promise((resolve) => (wait ? setTimeout(resolve, wait) : resolve())).then(() => { wait = 0; });',
  });
  const shown = spawnSync(
    'script',
    ['-qec', `"${process.execPath}" "${command}" -C "${project.root}" run a/b`, '/dev/null'],
    {
      encoding: 'utf8',
      timeout: 20_000,
    },
  );
  if (shown.error || process.platform !== 'linux') skip('needs `script` from util-linux');
  expect(shown.stdout).toMatch(/\d\.\ds {2}clone 1 > script 1,024/);
  expect(shown.stdout).toContain('\x1b[K[{"n":2000}]');
  expect(project.cli(['run', 'a/b'])).toMatchObject({ stdout: '[{"n":2000}]\n', stderr: '' });
});

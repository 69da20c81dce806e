import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { command, makeProject } from '../harness.ts';
import { dataFiles, workspaceOf } from '../pipeline/running.ts';

const projectOf = (steps, parameters = {}, files = {}) =>
  makeProject({
    'flow.config.yaml': '{}',
    'workspaces/a/b.yaml': `${workspaceOf(steps)}parameters: ${JSON.stringify(parameters)}`,
    ...files,
  });

test('run prints its records to standard output, and its log to standard error', () => {
  const project = projectOf(['log: Hello', 'set: { n: "${{ params.n }}" }'], { n: { type: 'integer' } });
  expect(project.cli(['run', 'a/b', '-p', 'n=9007199254740993'])).toEqual({
    status: 0,
    stdout: '[{"n":9007199254740993}]\n',
    stderr: 'info: Hello\n',
  });
});

test('--input reads a file by its extension, or JSON from standard input', () => {
  const project = projectOf(['limit: 1'], {}, { 'in.csv': 'zip\n01234\n' });
  expect(project.cli(['run', 'a/b', '--input', project.path('in.csv')]).stdout).toBe('[{"zip":"01234"}]\n');
  expect(project.cli(['run', 'a/b', '--input', '-'], { input: '{"a":1}' }).stdout).toBe('[{"a":1}]\n');
});

test('a file parameter may name a local file, and errors call it by its own name', () => {
  const steps = [{ read: { path: '${{ params.file }}', columns: { n: 'integer' } } }];
  const project = projectOf(steps, { file: { type: 'file' } }, { 'in.csv': 'n\n1\nx\n' });
  const { status, stdout, stderr } = project.cli(['run', 'a/b', '-p', `file=${project.path('in.csv')}`]);
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/workspaces\/a\/b.yaml:2:\d+: step "read" failed.* in.csv: line 3/);
});

test.each([
  [['a/c'], 'did you mean "a/b"?'],
  [['a/b'], 'the parameter "count" is required'],
  [['a/b', '-p', 'cuont=1'], 'did you mean "count"?'],
  [['a/b', '-p', 'count=x'], 'must be a whole number'],
])('run %j says what is wrong', (args, message) => {
  const { status, stderr } = projectOf(['limit: 1'], { count: { type: 'integer' } }).cli(['run', ...args]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('an error status is printed, and exits with 1', () => {
  const { status, stdout } = projectOf(['respond: { status: 409, body: Taken }']).cli(['run', 'a/b']);
  expect([status, stdout]).toEqual([1, 'Taken\n']);
});

test('guarantee 16: an interrupted run leaves no file', async () => {
  const project = projectOf(['clone: 1000000000000', 'write: data/a.json', 'limit: 1']);
  const child = spawn(process.execPath, [command, '-C', project.root, 'run', 'a/b'], { stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'close');
  await expect.poll(() => dataFiles(project)).toHaveLength(1);
  child.kill('SIGINT');
  await exited;
  expect(dataFiles(project)).toEqual([]);
});

import { expect, test } from 'vitest';
import { makeProject, serve } from '../harness.ts';

const failing = (status: number, text: string) => ({ status, stdout: '', stderr: expect.stringContaining(text) });

test.each([
  [['chek'], 'Did you mean check?'],
  [['check', '--format', 'xml'], 'text, json, github'],
  [['serve', '--port', '70000'], '0 to 65535'],
  [[], 'Usage: millrace'],
])('wrong usage exits 2: %j', (args, text) => {
  expect(makeProject().cli(args)).toMatchObject(failing(2, text));
});

test('help goes to standard output', () => {
  expect(makeProject().cli(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('serve') });
});

test('serve exits 1 and says why: no project, a broken one, or a port that is taken', async () => {
  const { cli, write } = makeProject();
  const start = (port = '0') => cli(['serve', '--port', port], { timeout: 20_000 });
  expect(start()).toMatchObject(failing(1, '-C <dir>'));
  write({ 'apis/a.yaml': 'titel: A' });
  expect(start()).toMatchObject(failing(1, 'apis/a.yaml:1:1'));
  write({ 'apis/a.yaml': 'title: A' });
  const { url } = await serve({ 'apis/a.yaml': 'title: A' });
  expect(start(new URL(url).port)).toMatchObject(failing(1, '--port'));
});

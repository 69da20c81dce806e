import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { abandoned, Deadline } from '../../src/pipeline/deadline.ts';
import { Uploads } from '../../src/pipeline/uploads.ts';
import { dataFiles, numbered, prepare, resultOf, runSteps } from './running.ts';

test('guarantee 16: a file appears whole when the run succeeds, and not before', async () => {
  const { start, project, services } = prepare(['write: data/a.json', 'log: x'], { 'data/a.json': 'old' });
  const seen = new Set();
  services.log.write = () => seen.size > 0 || seen.add(project.read('data/a.json'));
  await start({ input: numbered(3000) });
  expect([...seen]).toEqual(['old']);
  expect(JSON.parse(project.read('data/a.json'))).toEqual(numbered(3000));
  expect(dataFiles(project)).toEqual(['a.json']);
});

test('guarantee 16: a run that fails leaves the old file, and nothing else', async () => {
  const steps = ['write: data/a.json', 'write: data/b.csv', 'filter: row.n == 2999', 'fail: No'];
  const { project } = await runSteps(steps, numbered(3000), { files: { 'data/a.json': 'old' } });
  expect([dataFiles(project), project.read('data/a.json')]).toEqual([['a.json'], 'old']);
});

test('guarantee 16: a run that passes its deadline leaves no file', async () => {
  const { project, failure } = await runSteps(['clone: 1000000000000', 'write: data/a.json'], [{}], { timeout: 50 });
  expect(failure.code).toBe('timeout');
  await expect.poll(() => dataFiles(project)).toEqual([]);
});

test('no records write an empty file', async () => {
  const { project } = await runSteps(['write: data/new/a.json', 'write: { path: data/a.csv, columns: [a, b] }'], []);
  expect([JSON.parse(project.read('data/new/a.json')), project.read('data/a.csv').trim()]).toEqual([[], 'a,b']);
});

test('a run may rewrite the file that it reads', async () => {
  const steps = ['read: data/a.json', 'set: { b: 2 }', 'write: data/a.json'];
  const { project } = await runSteps(steps, undefined, { files: { 'data/a.json': '[{"a":1}]' } });
  expect(JSON.parse(project.read('data/a.json'))).toEqual([{ a: 1, b: 2 }]);
});

test('each record may pick its file, and one whose file cannot be begun is rejected', async () => {
  const steps = [
    { id: 'w', write: 'data/${{ row.name }}' },
    { from: 'w.rejected', select: 'name' },
  ];
  const input = ['a.json', 'plain', 'b.json', '../c.json', './a.json'].map((name) => ({ name }));
  const { result, project } = await runSteps(steps, input);
  expect(result).toEqual([{ name: 'plain' }, { name: '../c.json' }]);
  expect([dataFiles(project), JSON.parse(project.read('data/a.json')).length]).toEqual([['a.json', 'b.json'], 2]);
});

test('a bad row is rejected with its line, and the others go on', async () => {
  const files = { 'resources/a.csv': 'n\n1\nx\n3\n' };
  const read = { id: 'r', read: { path: 'resources/a.csv', columns: { n: 'integer' } } };
  const steps = [read, { respond: {} }, { from: 'r.rejected', log: '${{ row.error.message }}' }];
  const { result, logged } = await runSteps(steps, undefined, { files });
  expect([result, logged]).toEqual([[{ n: 1 }, { n: 3 }], [expect.stringMatching(/resources\/a.csv.*line 3/)]]);
  expect((await runSteps([read], undefined, { files })).error).toMatch(/step "r" failed.*line 3/);
});

test('a missing file is notFound', async () => {
  const steps = ['{ id: r, read: data/none.csv }', '{ from: r.rejected, select: error.code }'];
  expect(await resultOf(steps)).toEqual([{ error: { code: 'notFound' } }]);
});

const escapes = [
  'data/../outside/a.json',
  'data/..\\outside\\a.json',
  '/outside/a.json',
  'outside/a.json',
  'data/a\0.json',
  'data/.env',
  'data/.git/a.json',
  'data/.flow/a.json',
  'data/file-link.json',
  'data/folder-link/a.json',
  'data/folder-link/new.json',
  'data/broken-link.json',
];

test.each(['read', 'write'])('guarantee 7: no path that %s computes leaves its folder', async (step) => {
  const { start, project } = prepare([{ [step]: { path: '${{ row.path }}', format: 'json' } }], {
    'outside/a.json': '[]',
  });
  mkdirSync(project.path('data'));
  symlinkSync('../outside/a.json', project.path('data/file-link.json'));
  symlinkSync('../outside', project.path('data/folder-link'));
  symlinkSync('../outside/none.json', project.path('data/broken-link.json'));
  for (const path of [...escapes, ...(step === 'write' ? ['resources/a.json'] : [])]) {
    const { failure } = await start({ input: [{ path }] });
    expect([path, failure?.code]).toEqual([path, 'forbidden']);
  }
  expect(project.read('outside/a.json')).toBe('[]');
});

test('a link that stays inside its folder is followed', async () => {
  const { start, project } = prepare(['read: data/latest.json'], { 'data/a.json': '[{"a":1}]' });
  symlinkSync('a.json', project.path('data/latest.json'));
  expect((await start()).answer.content.rows).toEqual([{ a: 1 }]);
});

test("guarantee 7: an upload's own name never becomes a path", () => {
  expect(new Uploads().add('../../.env', 'anywhere')).toMatch(/^upload\/[\w-]+\/env$/);
});

test('guarantee 16: a run that is stopped while its sender stalls leaves no file', async () => {
  const { start, project } = prepare(['write: data/a.json']);
  async function* input() {
    yield numbered(1000);
    await new Promise(() => {});
  }
  const deadline = new Deadline(20_000);
  const outcome = start({ input: input(), deadline });
  await expect.poll(() => dataFiles(project)).toHaveLength(1);
  deadline.stop(abandoned());
  expect((await outcome).ok).toBe(false);
  await expect.poll(() => dataFiles(project)).toEqual([]);
});

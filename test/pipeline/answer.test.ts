import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Deadline } from '../../src/pipeline/deadline.ts';
import { Spool } from '../../src/pipeline/spool.ts';
import { dataFiles, numbered, prepare, recordsOf, runSteps } from './running.ts';

const respond = (from, status) => ({ from, respond: { status } });
const fork = { id: 'f', filter: 'row.n == 0' };

// biome-ignore format: a table
test.each([
  ['an error wins', [respond('f', 200), respond('f.failed', 409)], 2, 409],
  ['a computed error wins', [respond('f', 200), respond('f.failed', '${{ 408 + row.n }}')], 2, 409],
  ['the first in the file wins', [respond('f.failed', 201), respond('f', 202)], 2, 201],
  ['one without records does not compete', [respond('f.failed', 409), respond('f.failed', 201), respond('f', 202)], 1, 202],
  ['with no records, the first that is no error answers', [respond('f', 409), respond('f', 201)], 0, 201],
  ['with no records, a fixed status goes before a computed one', [respond('f', '${{ row.status }}'), respond('f', 201)], 0, 201],
  ['with no records, a lone computed status answers', [respond('f', '${{ rows.length > 0 ? 200 : 404 }}')], 0, 404],
  ['with no records and only errors, there is no content', [respond('f', 409)], 0, 204],
  ['the body of a loser is never worked out', [{ respond: { body: '${{ 1 / row.n }}' } }, respond('f.failed', 409)], 2, 409],
])('of several responds, %s', async (_, steps, count, status) => {
  const { answer, error } = await runSteps([fork, ...steps], numbered(count));
  expect(error ?? answer.status).toBe(status);
});

test('one: true answers with the first record, or 404', async () => {
  expect((await runSteps(['respond: { one: true }'], numbered(2))).result).toEqual({ n: 0 });
  expect((await runSteps(['respond: { one: true }'], [])).failure.disclosure.status).toBe(404);
});

test('a body sees every record, across batches', async () => {
  const { result } = await runSteps([{ respond: { body: '${{ rows.length }} from ${{ row.n }}' } }], numbered(3000));
  expect(result).toBe('3000 from 0');
});

test('respond writes the format and the columns that it names', async () => {
  const { result } = await runSteps(['respond: { format: csv, columns: [b] }'], [{ a: 1, b: 2 }]);
  expect(result).toMatch(/^b\r?\n2\r?\n$/);
});

test('a header cannot end its line, and a null one is left out', async () => {
  const headers = { 'X-A': '${{ row.a }}', 'X-B': '${{ row.b }}' };
  const { answer } = await runSteps([{ respond: { headers } }], [{ a: 'a\r\nb' }]);
  expect(answer.headers).toEqual({ 'x-a': 'a%0D%0Ab' });
});

const many = 'clone: { count: 50000, as: n }';

test('a large answer begins early, and the run waits for its reader', async () => {
  const { start, logged } = prepare([many, 'log: x']);
  const { answer } = await start({ hold: 1 });
  for (let turn = 0; turn < 100; turn++) await nextTurn();
  expect(logged.length).toBeLessThan(10_000);
  expect(await recordsOf(answer)).toEqual(numbered(50_000));
});

test('guarantee 16: a failure after the answer began breaks its stream, and leaves no file', async () => {
  const { start, project } = prepare([many, 'write: data/a.csv', 'set: { x: "${{ 1 / (row.n - 9000) }}" }']);
  const { answer } = await start({ hold: 1 });
  await expect(recordsOf(answer)).rejects.toMatchObject({ site: { step: 'set' } });
  expect(dataFiles(project)).toEqual([]);
});

test('guarantee 16: a reader that leaves stops the run, aborts its calls and leaves no file', async () => {
  const { start, project } = prepare([many, 'write: data/a.csv']);
  const deadline = new Deadline(20_000);
  const aborted = once(deadline.signal, 'abort');
  (await start({ hold: 1, deadline })).answer.content.batches.destroy();
  await aborted;
  await expect.poll(() => dataFiles(project)).toEqual([]);
});

const rivals = (bad, status) => [
  'clone: { count: 5000, as: n }',
  { id: 'f', filter: `row.n != ${bad}` },
  { respond: { status } },
  respond('f.failed', 409),
];

test('a large answer that may still lose waits on disk', async () => {
  const { answer } = await prepare(rivals(-1, 200)).start({ hold: 1 });
  expect(answer.content.batches).toBeDefined();
  expect(await recordsOf(answer)).toEqual(numbered(5000));
});

test.each([200, '${{ 200 }}'])('a large answer of status %s that loses closes its file', async (status) => {
  const close = vi.spyOn(Spool.prototype, 'close');
  onTestFinished(() => close.mockRestore());
  expect((await prepare(rivals(4999, status)).start({ hold: 1 })).answer.status).toBe(409);
  expect(close).toHaveBeenCalled();
});

test('a computed 204 has no content, however many records there are', async () => {
  const { answer } = await prepare([many, { respond: { status: '${{ 204 }}' } }]).start({ hold: 1 });
  expect([answer.status, answer.content]).toEqual([204, undefined]);
});

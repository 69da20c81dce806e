import { expect, test, vi } from 'vitest';
import { numbered, prepare, recordsOf, resultOf, runSteps } from '../pipeline/running.ts';

const files = { 'resources/makers.csv': 'name,land,size\nacme,NZ,1\nbolt,DE,2\nbolt,FR,3\n' };
const join = (options) => ({ id: 'j', join: { file: 'resources/makers.csv', on: { m: 'name' }, ...options } });
const makers = (...names) => names.map((m) => ({ m }));

// biome-ignore format: a table
test.each([
  ['one record for each match', { fields: ['land'] }, makers('bolt', 'none', null), [{ m: 'bolt', land: 'DE' }, { m: 'bolt', land: 'FR' }]],
  ['the fields that the record lacks', {}, [{ m: 'acme', land: 'ours' }], [{ m: 'acme', land: 'ours', name: 'acme', size: '1' }]],
  ['nulls for no match, under keep: all', { fields: ['land'], keep: 'all' }, makers('none'), [{ m: 'none', land: null }]],
  ['a list of matches', { into: 'all', fields: 'size', columns: { size: 'integer' } }, makers('bolt'), [{ m: 'bolt', all: [{ size: 2 }, { size: 3 }] }]],
  ['matches on every part of a key', { on: { m: 'name', l: 'land' }, fields: 'size' }, [{ m: 'bolt', l: 'FR' }], [{ m: 'bolt', l: 'FR', size: '3' }]],
])('join gives %s', async (_, options, input, output) => {
  expect(await resultOf([join(options)], input, { files })).toEqual(output);
});

test('records without a match leave by unmatched', async () => {
  const steps = [join({}), { from: 'j.unmatched', respond: {} }];
  expect(await resultOf(steps, makers('acme', 'none'), { files })).toEqual(makers('none'));
});

test.each([
  [{ expect: 'one' }, 'none', 'notFound', 'no record matches m'],
  [{ expect: 'one' }, 'bolt', 'conflict', '2 records match m, not one'],
  [{}, 7, 'invalid', 'm is a number, but name in resources/makers.csv is text'],
  [{ fields: ['lnad'] }, 'acme', 'invalid', 'lnad'],
  [{ file: 'data/none.csv' }, 'acme', 'notFound', 'data/none.csv: there is no such file'],
])('join with %j rejects %j', async (options, maker, code, message) => {
  const { failure } = await runSteps([join(options)], makers(maker), { files });
  expect(failure).toMatchObject({ code, message: expect.stringContaining(message) });
});

test('join waits for the whole of a step that stands below it', async () => {
  const steps = [
    { join: { with: 'doubles', on: 'n' } },
    { respond: {} },
    { id: 'doubles', from: 'input', set: { double: '${{ row.n * 2 }}' } },
  ];
  expect(await resultOf(steps, numbered(3000))).toEqual(numbered(3000).map(({ n }) => ({ n, double: n * 2 })));
});

test('a file is indexed once for all runs, and again when it changes', async () => {
  const { start, project, services } = prepare([join({ file: 'data/m.csv' })], { 'data/m.csv': 'name,v\na,old\n' });
  const read = vi.spyOn(services.files, 'read');
  const look = async () => (await recordsOf((await start({ input: makers('a') })).answer))[0].v;
  expect([await look(), await look(), read.mock.calls.length]).toEqual(['old', 'old', 1]);
  project.write({ 'data/m.csv': 'name,v\na,newer\n' });
  expect(await look()).toBe('newer');
});

test('records that take turns among many files have each read once', async () => {
  const many = Object.fromEntries(numbered(12).map(({ n }) => [`data/${n}.json`, `[{"k":1,"file":${n}}]`]));
  const { start, services } = prepare([{ join: { file: 'data/${{ row.n % 12 }}.json', on: 'k' } }], many);
  const read = vi.spyOn(services.files, 'read');
  const { answer } = await start({ input: numbered(60).map(({ n }) => ({ n, k: 1 })) });
  expect(await recordsOf(answer)).toEqual(numbered(60).map(({ n }) => ({ n, k: 1, file: n % 12 })));
  expect(read).toHaveBeenCalledTimes(12);
});

import { expect, test } from 'vitest';
import { runWorkspace } from '../../harness.ts';

const earlier = 'code,price,note\nA,1,x\nB,2,x\nC,3,x\n';
const now = () => [
  { code: 'A', price: 1, note: 'x' },
  { code: 'B', price: 5 },
  { code: 'D', price: 4 },
];

function run(port, input, options = {}, csv = earlier) {
  const compare = { file: 'resources/earlier.csv', on: 'code', columns: { price: 'number' }, ...options };
  const steps = [
    { id: 'since', compare },
    { from: `since${port}`, respond: {} },
  ];
  return runWorkspace(JSON.stringify({ steps }), { input, files: { 'resources/earlier.csv': csv } });
}

test.each([
  ['', 'A'],
  ['.updated', 'B'],
  ['.deleted', 'C'],
  ['.inserted', 'D'],
])('since%s gives %s', async (port, code) => {
  expect((await run(port, now())).result).toMatchObject([{ code }]);
});

test('an updated record says which fields changed, among those that count', async () => {
  const price = { from: 2, to: 5 };
  expect((await run('.updated', now())).result[0].changes).toEqual({ price, note: { from: 'x', to: null } });
  expect((await run('.updated', now(), { ignore: 'note' })).result[0].changes).toEqual({ price });
  expect((await run('.updated', now(), { fields: 'price', into: 'diff' })).result[0].diff).toEqual({ price });
});

test('with no records, all that were there are deleted', async () => {
  expect((await run('.deleted', [])).result).toHaveLength(3);
});

test('a duplicate or missing key is an error on either side', async () => {
  expect((await run('', [{ code: 'A' }, { code: 'A' }])).error).toContain('the same code');
  expect((await run('', now(), {}, `${earlier}A,9,x\n`)).error).toContain('earlier.csv, record 4');
  expect((await run('', [{ price: 1 }])).error).toContain('code is null or missing');
});

test('unlike key types fail the run even when rejects are read', async () => {
  expect((await run('.rejected', [{ code: 1 }])).error).toContain(
    'code is a number, but code in resources/earlier.csv is text',
  );
});

test('an untyped column is an error, not a change in every record', async () => {
  expect((await run('', now(), { columns: {} })).error).toContain('price is a number, but was text');
});

test('the earlier set may be a step, with other names for its key', async () => {
  const steps = [
    { id: 'old', create: [{ id: 'A', price: 1 }] },
    { id: 'new', from: 'input', create: [{ code: 'A', price: 1 }] },
    { compare: { with: 'old', on: { code: 'id' } } },
  ];
  expect((await runWorkspace(JSON.stringify({ steps }))).result).toEqual([{ code: 'A', price: 1 }]);
});

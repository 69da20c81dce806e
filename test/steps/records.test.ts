import { expect, test } from 'vitest';
import { numbered, resultOf, runSteps } from '../pipeline/running.ts';

// biome-ignore format: a table
test.each([
  ['create works once for each record', 'create: [{ m: "${{ row.n }}" }, { m: 9 }]', numbered(2), [{ m: 0 }, { m: 9 }, { m: 1 }, { m: 9 }]],
  ['create takes an expression', 'create: ${{ [row.n, 5] }}', numbered(1), [{ value: 0 }, { value: 5 }]],
  ['set lets later fields see earlier ones', 'set: { a: 2, b: "${{ row.a * 2 }}" }', [{}], [{ a: 2, b: 4 }]],
  ['set writes below a dot', 'set: { a.b: 1 }', [{ a: { c: 2 } }, {}], [{ a: { c: 2, b: 1 } }, { a: { b: 1 } }]],
  ['set prefers a field whose own name has the dot', 'set: { a.b: 1 }', [{ 'a.b': 0 }], [{ 'a.b': 1 }]],
  ['set can keep the record inside itself', 'set: { was: "${{ row }}" }', [{ n: 1 }], [{ n: 1, was: { n: 1 } }]],
  ['select gives null for a missing field', 'select: [b, a.c, z]', [{ a: { c: 1, d: 2 }, b: 3 }], [{ b: 3, a: { c: 1 }, z: null }]],
  ['remove reaches nested fields', 'remove: [a.c, z]', [{ a: { c: 1, d: 2 } }], [{ a: { d: 2 } }]],
  ['rename swaps', 'rename: { a: b, b: a }', [{ a: 1, b: 2 }], [{ b: 1, a: 2 }]],
  ['rename replaces a field only if the old one is there', 'rename: { a: b }', [{ a: 1, b: 2 }, { b: 3 }], [{ b: 1 }, { b: 3 }]],
  ['rename lifts a nested field', 'rename: { a.b: c }', [{ a: { b: 1, d: 2 } }], [{ a: { d: 2 }, c: 1 }]],
  ['split wraps what is no object', 'split: a.list', [{ a: { list: [1, { b: 2 }] } }, { a: { list: [] } }], [{ value: 1 }, { b: 2 }]],
  ['split keeps all, and the element wins', 'split: { field: l, keep: all }', [{ a: 1, b: 1, l: [{ a: 2 }] }], [{ a: 2, b: 1 }]],
  ['split names the element', 'split: { field: l, as: x, keep: a }', [{ a: 1, l: [{ a: 2 }] }], [{ a: 1, x: { a: 2 } }]],
  ['flatten leaves lists and empty objects', 'flatten:', [{ a: { b: { c: 1 } }, l: [1], e: {} }], [{ 'a.b.c': 1, l: [1], e: {} }]],
  ['flatten opens the lists that it is told to', 'flatten: { fields: l, lists: true }', [{ l: [7], o: { a: 1 } }], [{ 'l.0': 7, o: { a: 1 } }]],
  ['clone takes its count from the record', 'clone: ${{ row.n }}', numbered(3), [{ n: 1 }, { n: 2 }, { n: 2 }]],
  ['limit counts across batches', 'limit: { offset: 1023, count: 2 }', numbered(3000), [{ n: 1023 }, { n: 1024 }]],
  ['limit may only skip', 'limit: { offset: 2 }', numbered(3), [{ n: 2 }]],
  ['limit may pass nothing', 'limit: 0', numbered(3), []],
  ['sample counts across batches', 'sample: 1500', numbered(3001), [{ n: 0 }, { n: 1500 }, { n: 3000 }]],
  ['dedupe tells 1 from "1", and not null from missing', 'dedupe: a', [{ a: 1 }, { a: '1' }, { a: null }, {}], [{ a: 1 }, { a: '1' }, { a: null }]],
  ['dedupe ignores the order of fields', 'dedupe:', [{ a: 1, b: 2 }, { b: 2, a: 1 }], [{ a: 1, b: 2 }]],
  ['sort puts nulls last in both directions', 'sort: -a', [{ a: null }, { a: 1 }, { a: 2 }], [{ a: 2 }, { a: 1 }, { a: null }]],
  ['sort takes computed names', 'sort: ${{ "-" + "n" }}', numbered(2), [{ n: 1 }, { n: 0 }]],
  ['aggregate without "by" gives one record for none', 'aggregate: { fields: { c: { count: "*" }, s: { sum: a }, m: { mean: a } } }', [], [{ c: 0, s: 0, m: null }]],
  ['aggregate with "by" gives no record for none', 'aggregate: { by: a }', [], []],
  ['aggregate does not pile up rounding errors', 'aggregate: { fields: { s: { sum: a } } }', Array(10).fill({ a: 0.1 }), [{ s: 1 }]],
])('%s', async (_, step, input, output) => {
  expect(await resultOf([step], input)).toEqual(output);
});

// biome-ignore format: a table
test.each([
  ['set: { a.b: 1 }', [{ a: 'x' }], 'invalid', 'cannot set a.b: a is text, not an object'],
  ['split: itmes', [{ items: [] }], 'invalid', 'the record has no field "itmes"; did you mean "items"?'],
  ['split: a', [{ a: 'x' }], 'invalid', 'a is text, not a list'],
  ['split: { field: l, keep: [a] }', [{ a: 1, l: [{}, { a: 2 }] }], 'invalid', 'an element of l has its own "a"'],
  ['flatten:', [{ 'a.b': 1, a: { b: 2 } }], 'conflict', 'two fields flatten to "a.b"'],
  ['clone: ${{ row.a }}', [{ a: '2' }], 'invalid', 'clone must be a whole number of at least 0, but is text'],
  ['sort: a', [{ a: 1 }, { a: 'x' }], 'invalid', 'a is text, which has no order with a number'],
  ['aggregate: { fields: { s: { sum: a } } }', [{ a: '1' }], 'invalid', 'a is text, not a number'],
  ['aggregate: { fields: { s: { min: a } } }', [{ a: 1 }, { a: 'x' }], 'invalid', 'has no order with a number'],
  ['fail: No ${{ row.a }}', [{ a: 1 }], 'failed', 'No 1'],
  ['fail: { status: 409 }', [{}], 'conflict', 'the request was refused'],
  ['todo: Later', [], 'failed', 'not written yet: Later'],
])('%s fails on %j', async (step, input, code, message) => {
  const { failure } = await runSteps([step], input);
  expect(failure).toMatchObject({ code, message: expect.stringContaining(message) });
});

test.each([
  ['filter: row.n < 1', 'failed'],
  ['dedupe: missing', 'duplicate'],
  ['route: { low: row.n < 1 }', 'other'],
  ['route: { low: row.n < 1, any: true, never: true }', 'any'],
])('%s sends the second record to %s', async (step, port) => {
  const steps = [`id: a\n    ${step}`, { from: `a.${port}`, respond: {} }];
  expect(await resultOf(steps, numbered(2))).toEqual([{ n: 1 }]);
});

test('log writes a line for each record, even those that a later limit drops', async () => {
  const { logged } = await runSteps(['log: Saw ${{ row.n }}', 'limit: 1'], numbered(2000));
  expect([logged.length, logged.at(-1)]).toEqual([2000, 'Saw 1999']);
});

test('a record that aggregate rejects counts in none of its results', async () => {
  const steps = [
    { id: 'a', aggregate: { fields: { count: { count: '*' }, sum: { sum: 'n' } } } },
    { respond: {} },
    { from: 'a.rejected', log: 'bad' },
  ];
  expect(await resultOf(steps, [{ n: 1 }, { n: 'x' }])).toEqual([{ count: 1, sum: 1 }]);
});

test('long lists and many groups come through whole and in order', async () => {
  const steps = ['split: { field: list, keep: [k] }', 'aggregate: { by: [n, k] }', 'select: n'];
  expect(await resultOf(steps, [{ k: 1, list: numbered(2500) }])).toEqual(numbered(2500));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { read, records, write } from './reading.ts';

const seeded = { seed: 7, numRuns: 200 };
const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 4 });
const leaf = fc.oneof(fc.integer(), fc.boolean(), fc.string({ unit: fc.constantFrom(...'a"\\[]{},:\né😀') }));
const value = fc.oneof(leaf, fc.array(leaf), fc.dictionary(fc.string(), fc.array(leaf), { noNullPrototype: true }));
const rows = fc.array(fc.record({ v: value }, { noNullPrototype: true }), { maxLength: 6 });

test('a list is its records, an object is one, and anything else is a `value`', async () => {
  expect(await records('json', '[]')).toEqual([]);
  expect(await records('json', ' {"a": [1]} ')).toEqual([{ a: [1] }]);
  expect(await records('json', '[1, null, [2], {}]')).toEqual([{ value: 1 }, { value: null }, { value: [2] }, {}]);
  expect(await records('json', '"a"')).toEqual([{ value: 'a' }]);
  expect((await read('json', '[{},{}]', {}, { sizes: [1] })).places).toEqual(['record 1', 'record 2']);
});

test.each(['json', 'ndjson'])('%s keeps big integers exact', async (format) => {
  const big = [{ id: 12345678901234567890n }];
  expect(await records(format, write(format, [big]))).toEqual(big);
});

test('the list under `records` is the same wherever chunks split', async () => {
  const agrees = fc.asyncProperty(rows, value, fc.nat(2), chunkSizes, async (items, other, indent, sizes) => {
    const text = JSON.stringify({ items: other, data: { before: other, items, after: other } }, null, indent);
    expect(await records('json', text, { records: 'data.items' }, { sizes })).toEqual(items);
  });
  await fc.assert(agrees, seeded);
});

test('a damaged document is refused exactly when JSON.parse refuses it', async () => {
  const damage = fc.constantFrom('', ...',:"[]{}x');
  const agrees = fc.asyncProperty(
    rows,
    fc.nat(),
    damage,
    fc.nat(1),
    chunkSizes,
    async (items, at, mark, cut, sizes) => {
      const whole = JSON.stringify(items);
      const list = whole.slice(0, at % whole.length) + mark + whole.slice((at % whole.length) + cut);
      const text = `{"skipped":${list},"items":[]}`;
      const outcome = (attempt) =>
        attempt().then(
          () => 'read',
          () => 'refused',
        );
      for (const [input, options] of [[list], [text, { records: 'items' }]]) {
        const bytes = Buffer.from(input);
        const expected = await outcome(async () => JSON.parse(bytes.toString()));
        expect(await outcome(() => read('json', bytes, options, { sizes }))).toBe(expected);
      }
    },
  );
  await fc.assert(agrees, { ...seeded, numRuns: 500 });
});

test('a file that is cut short anywhere is an error', async () => {
  const text = '{"items":[{"a":"x"},12,true],"next":null}';
  for (let end = 0; end < text.length; end++) {
    await expect(read('json', text.slice(0, end), { records: 'items' })).rejects.toThrow('not valid JSON at line 1');
  }
});

test.each([1, 7, 1000])('a syntax error names its line and column, in chunks of %i', async (size) => {
  const reading = read('json', '[\n  {"a": 1},\n  {"a": 2}, {"a" 3}\n]', {}, { sizes: [size] });
  await expect(reading).rejects.toThrow('line 3, column 18');
});

test.each([
  ['{"total":1,"items":[]}', 'item', 'has no key "item" (it has: total, items); did you mean "items"?'],
  ['{"a":{}}', 'a.b', '"a" has no key "b" (it is empty)'],
  ['[{"a":[]}]', 'a', 'the document is a list'],
  ['{"a":"x"}', 'a', '"a" is text, not a list'],
  ['{"a":[],"a":[]}', 'a', 'twice'],
  ['{"a":1}\n{"a":2}', undefined, 'format: ndjson'],
])('%s under `records: %s` is explained', async (text, path, message) => {
  await expect(read('json', text, { records: path })).rejects.toThrow(message);
});

test('null under `records` is no records, and an object is one', async () => {
  expect(await records('json', '{"a":null}', { records: 'a' })).toEqual([]);
  expect(await records('json', '{"a":{"b":1}}', { records: 'a' })).toEqual([{ b: 1 }]);
});

test('limits.record is about one element, and not the list', async () => {
  const text = JSON.stringify({ other: Array(50).fill({ a: 1 }), items: Array(50).fill({ a: 1 }) });
  for (const size of [3, 20, 5000]) {
    expect(await records('json', text, { records: 'items' }, { sizes: [size], limits: { record: 8 } })).toHaveLength(
      50,
    );
  }
});

test('nesting past the limit is refused', async () => {
  const how = { limits: { nesting: 3 } };
  expect(await records('json', '[{"a":[]}]', {}, how)).toHaveLength(1);
  await expect(read('json', '[{"a":[[', {}, how)).rejects.toThrow('limits.nesting');
  expect((await read('ndjson', '[[[[]]]]', {}, how)).rejected[0].message).toMatch(/^line 1: .*limits.nesting/);
});

test('batches join into one list', () => {
  expect(write('json', [[], [{ a: 1 }], [], [{ a: 2 }, { a: 3 }]])).toBe('[{"a":1},{"a":2},{"a":3}]');
  expect([write('json', []), write('ndjson', [])]).toEqual(['[]', '']);
});

test('NDJSON passes over empty lines, and rejects a bad one by its number', async () => {
  const { rows, places, rejected } = await read('ndjson', '{"a":1}\r\n\r\n{"a":\n7', {}, { sizes: [3] });
  expect(rows).toEqual([{ a: 1 }, { value: 7 }]);
  expect(places).toEqual(['line 1', 'line 4']);
  expect(rejected).toEqual([{ row: { text: '{"a":' }, message: expect.stringContaining('line 3') }]);
});

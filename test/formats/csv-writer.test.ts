import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csv } from '../../src/formats/csv.ts';
import { write } from './reading.ts';

test('each kind of value has its cell', () => {
  const row = { a: null, b: true, c: -1.5, d: 12345678901234567890n, e: { f: [1] }, g: 'x\ny' };
  expect(write('csv', [[row]])).toBe('a,b,c,d,e,g\n,true,-1.5,12345678901234567890,"{""f"":[1]}","x\ny"\n');
  expect(write('tsv', [[{ a: 'x,y', b: 1 }]])).toBe('a\tb\nx,y\t1\n');
});

test('no records write an empty file, or the header of `columns`', () => {
  expect(write('csv', [[]])).toBe('');
  expect(write('csv', [], { columns: ['a', 'b'], delimiter: ';' })).toBe('a;b\n');
});

test.each([1, 7, 5000])('the header has the fields of the first 1,000 records, in batches of %i', (size) => {
  const batches = (plain) => {
    const rows = [...Array(plain).fill({ a: 1 }), { b: 2 }];
    return Array.from({ length: Math.ceil(rows.length / size) }, (_, i) => rows.slice(i * size, (i + 1) * size));
  };
  expect(write('csv', batches(999))).toBe(`a,b\n${'1,\n'.repeat(999)},2\n`);
  expect(() => write('csv', batches(1000))).toThrow(/record 1001 has the field "b".*`columns`/);
});

test('a record is written as it was when it arrived', () => {
  const writer = csv.writer({});
  const row = { a: 1 };
  const start = writer.write([row]);
  row.a = 2;
  expect(start + writer.end()).toBe('a\n1\n');
});

test('no cell becomes a formula, and numbers stay numbers', () => {
  const cells = ['=1+1', '+1', '-1+1', '@A1', '\tx', '\rx', ' =1'];
  const rows = [...cells, -5, '-5.25'].map((value) => ({ '=a': value }));
  expect(parse(write('csv', [rows])).flat()).toEqual([...['=a', ...cells].map((cell) => `'${cell}`), '-5', '-5.25']);
  expect(write('csv', [[{ '=a': '=1+1' }]], { keepFormulas: true })).toBe('=a\n=1+1\n');
});

test('csv-parse reads back any text', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a ,;\t|]^\\"\r\n') });
  const table = fc.array(fc.tuple(text, text), { minLength: 1 });
  const same = fc.property(table, fc.constantFrom(...',;\t|]^\\'), fc.boolean(), (pairs, delimiter, single) => {
    const rows = pairs.map(([a, b]) => (single ? { a } : { a, b }));
    expect(parse(write('csv', [rows], { delimiter, keepFormulas: true }), { delimiter, columns: true })).toEqual(rows);
  });
  fc.assert(same, { seed: 17, numRuns: 200 });
});

import { expect, test } from 'vitest';
import { DataError } from '../../src/values/data-error.ts';
import { compilePattern } from '../../src/values/pattern.ts';

const texts = ['', 'abc', 'A-1', 'é', '😀', 'a\nb', 'a\u00a0b', '/', '(?='];

test.each([
  ['^[a-z]+$', ''],
  ['^[a-z]-\\d$', 'i'],
  ['^\\p{L}+$', 'u'],
  ['^[\\u{1F600}-\\u{1F64F}]$', 'u'],
  ['\\u00e9|/', ''],
  ['a.b', ''],
  ['a.b', 's'],
  ['^b$', 'm'],
  ['a\\sb', 'g'],
  ['A\\-1', 'g'],
  ['[(?=]{3}', ''],
  ['^[^]$', 'u'],
  ['', ''],
])('/%s/%s matches as it does in JavaScript', (source, flags) => {
  const pattern = compilePattern(source, flags);
  expect(texts.map((text) => pattern.test(text))).toEqual(texts.map((text) => new RegExp(source, flags).test(text)));
});

test.each(['(?=a)', '(?<!a)b', '(a)\\1', '(?<a>.)\\k<a>', '(', 'a{5000}'])('%s is refused', (source) => {
  expect(() => compilePattern(source)).toThrow(DataError);
});

test('a pattern is compiled once, and prints as its literal', () => {
  expect(compilePattern('a', 'i')).toBe(compilePattern('a', 'i'));
  expect(String(compilePattern('a', 'i'))).toBe('/a/i');
});

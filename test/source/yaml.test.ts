import { expect, test } from 'vitest';
import { formatProblem } from '../../src/source/problem.ts';
import { SourceFile } from '../../src/source/source-file.ts';
import { floodIn } from '../../src/source/yaml-limits.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { problemsOf } from '../harness.ts';

const read = (text, limits = {}) => new SourceFile('a.yaml', text, { ...defaultLimits, ...limits });
const messages = (text, limits?) => read(text, limits).problems.map(({ message }) => message);

// biome-ignore format: a table
test.each([
  ['filter: ! row.ok', '1:9', '"! row.ok"'],
  ['filter: !row.ok', '1:9', '"!row.ok"'],
  ['filter: !row.a && !row.b # why', '1:9', '"!row.a && !row.b"'],
  ['a: { when: !row.ok, b: 1 }', '1:12', '"!row.ok"'],
  ['log: Order #${{ row.id }}', '1:6', '"Order #${{ row.id }}"'],
  ['a: 1\r\nlog: Order #${{ row.id }} # note\r\n', '2:6', '"Order #${{ row.id }}"'],
  ['log: 12 #${{ row.id }}', '1:6', '"12 #${{ row.id }}"'],
  ['color: #fff', '1:8', '"#fff"'],
  ['zip: 01234', '1:6', '"01234"'],
  ['\uFEFFzip: 01234', '1:6', '"01234"'],
  ['phone: +4412', '1:8', '"+4412"'],
  ['id: 12e345', '1:5', '"12e345"'],
  ['set: { a: ${{ row.a }} }', '1:6', '{ a: "${{ row.a }}" }'],
  ['set: [x ${{ f(a, b) }}, 1]', '1:6', '["x ${{ f(a, b) }}", 1]'],
  ['set: {\n  a: ${{ row.a }},\n  b: 1\n}', '2:6', 'a: "${{ row.a }}",'],
  ['x: ${{ c ? a : b }}', '1:4', '"${{ c ? a : b }}"'],
  ['- ${{ c ? a : b }}', '1:3', '"${{ c ? a : b }}"'],
  ['filter: "a" == row.b', '1:9', '"\\"a\\" == row.b"'],
  ['count: *', '1:8', '"*"'],
  ['match: *.json', '1:8', '"*.json"'],
])('%j is an error that prints the quoted form', (text, place, form) => {
  const found = read(text).problems.map(({ line, column, message }) => [`${line}:${column}`, message.slice(-form.length - 2)]);
  expect(found).toEqual([[place, `: ${form}`]]);
});

test.each([
  'a: b # note',
  'a: b  #note',
  'a: 1 #note',
  'a: "b" #note',
  'a: b ## note',
  'a: b # was ${{ row.x }}',
  'a: ${{ row.a }} # note',
  'a: #note\n  b: 1',
  'a:\n  #b: 1\nc: 1',
  '- a\n#- b\n- c',
  'a: http://host/#top',
  'a: |\n  b #c\n  ! d',
  'a: [0, 0.5, -0.5, !!str 007]',
  '007: a',
])('%j raises no alarm', (text) => {
  expect(messages(text)).toEqual([]);
});

test('values are JSON data, as YAML 1.2 reads them', () => {
  const { value } = read('a: [no, 2027-01-31, 9007199254740993, 7, ~]\n1.10: x\n__proto__: 1');
  expect(Object.entries(value)).toEqual([
    ['a', ['no', '2027-01-31', 9007199254740993n, 7, null]],
    ['1.10', 'x'],
    ['__proto__', 1],
  ]);
});

test('a written key beats a merged one, an earlier merge a later one, and an alias is a copy', () => {
  const { value } = read('a: &a { x: 1, y: 1 }\nb: &b { y: 2, z: 2 }\nc: { x: 0, <<: [*a, *b] }\nd: *a');
  expect([value.c, value.d]).toEqual([{ x: 0, y: 1, z: 2 }, value.a]);
  expect(value.d).not.toBe(value.a);
});

test.each([
  ['a: 1\na: 2', 'the key "a" stands twice'],
  ['a: 1\n---\nb: 1', 'a file holds one document'],
  ['a: {{ row.a }}', 'an expression is written "${{ … }}"'],
  ['a: { <<: 1 }', '"<<" merges a map'],
  ['a:\n\tb: 1', 'Tabs are not allowed'],
])('%j is refused', (text, message) => {
  expect(messages(text)).toEqual([expect.stringContaining(message)]);
});

test('a problem prints its line, with a mark under the column', () => {
  expect(formatProblem(read('a: 1\nzip: 012').problems[0])).toMatch(/^a.yaml:2:6: error: .*\n {4}zip: 012\n {9}\^$/);
});

test('limits.yamlNodes: aliases that multiply are refused', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  expect(messages(['a0: &a0 x', ...levels].join('\n'))).toEqual([expect.stringContaining('(limits.yamlNodes)')]);
});

test('limits.yamlAliases: one alias too many is refused', () => {
  expect(messages('[&a 1, *a, *a]', { yamlAliases: 2 })).toEqual([]);
  expect(messages('[&a 1, *a, *a, *a]', { yamlAliases: 2 })).toEqual(['more than 2 aliases (limits.yamlAliases)']);
});

test('limits.nesting: YAML may be 256 levels deep, and no more', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(messages(nested(256))).toEqual([]);
  for (const text of [nested(257), nested(20_000), '&a [*a]', '&a { <<: *a }']) {
    expect(messages(text)).toEqual(['nested more than 256 levels deep (limits.nesting)']);
  }
});

test.each([
  ['[', 'nesting'],
  ['- ', 'nesting'],
  ['{a: ', 'nesting'],
  ['- a\n', 'yamlNodes'],
])('a flood of %j is refused from its start, by limits.%s', (piece, limit) => {
  const { offset, message } = floodIn(piece.repeat(1_000_000), { ...defaultLimits, yamlNodes: 1000 });
  expect(message).toContain(`limits.${limit}`);
  expect(offset).toBeLessThan(5000);
});

test('a long file is not mistaken for a flood', () => {
  const text = '- a: "[[["\n  b: |\n    - - [[[\n  c: [x] # [[[\n'.repeat(2000);
  expect(messages(text, { nesting: 3, yamlNodes: 10_001 })).toEqual([]);
});

test('limits.yamlFile: a larger file is refused', () => {
  const files = { 'flow.config.yaml': 'limits: { yamlFile: 1KB }', 'workspaces/a/b.yaml': '#'.repeat(2000) };
  expect(problemsOf(files)).toEqual([expect.stringContaining('(limits.yamlFile)')]);
});

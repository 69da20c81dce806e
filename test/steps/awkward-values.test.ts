import { expect, test } from 'vitest';
import { parseJson, toJson } from '../../src/values/json.ts';
import { problemsOf } from '../harness.ts';
import { resultOf, runSteps, workspaceOf } from '../pipeline/running.ts';

const big = 9007199254740993n;
const pair = () => [{ id: big }, { id: big - 1n }];
const files = {
  'workspaces/test/same.yaml': 'steps: [{ filter: true }]',
  'resources/ids.csv': `id,name\n${big},odd\n${big - 1n},even\n`,
};

// biome-ignore format: a table
test.each([
  [[`create: { id: ${big} }`, 'limit: 1'], [{ id: big }]],
  [[`filter: row.id == ${big}`], [{ id: big }]],
  [['set: { id: "${{ row.id + 2 }}" }'], [{ id: big + 2n }, { id: big + 1n }]],
  [['rename: { id: a }', 'set: { l: ["${{ row.a }}"] }', 'split: { field: l, as: id }', 'flatten:', 'remove: x', 'select: id', 'clone: 1', 'sample: 1', 'log: x'], pair()],
  [['sort: id'], pair().reverse()],
  [['dedupe: id', 'dedupe: [id, other]', 'dedupe:'], pair()],
  [['call: test/same'], pair()],
  [['aggregate: { by: id }'], pair()],
  [['aggregate: { fields: { s: { sum: id }, l: { min: id }, h: { max: id } } }'], [{ s: 2n * big - 1n, l: big - 1n, h: big }]],
  [['limit: 1', 'clone: 2', 'aggregate: { fields: { a: { mean: id }, b: { median: id } } }'], [{ a: big, b: big }]],
  [['join: { file: resources/ids.csv, on: id, columns: { id: integer } }', 'select: name'], [{ name: 'odd' }, { name: 'even' }]],
  [['read: { path: resources/ids.csv, columns: { id: integer } }', 'select: id', 'limit: 2'], pair()],
  [[`{ id: v, validate: { schema: { properties: { id: { maximum: ${big - 1n} } } } } }`, '{ from: v.invalid, select: id }'], [{ id: big }]],
])('large integers stay exact through %j', async (steps, output) => {
  expect(await resultOf(steps, pair(), { files })).toEqual(output);
});

test.each(['csv', 'json', 'ndjson'])('large integers are written exactly as %s', async (extension) => {
  const { project } = await runSteps([`write: data/ids.${extension}`], pair());
  expect(project.read(`data/ids.${extension}`)).toContain(String(big));
});

// biome-ignore format: a table
const named = [
  ['set: { @: { a: 1 } }', '[{}]', '[{"@":{"a":1}}]'],
  ['set: { @.b: 2 }', '[{},{"@":{"a":1}}]', '[{"@":{"b":2}},{"@":{"a":1,"b":2}}]'],
  ['set: { x: "${{ row.@ }}" }', '[{},{"@":1}]', '[{"x":null},{"@":1,"x":1}]'],
  ['create: { @: { a: 1 } }', '[{}]', '[{"@":{"a":1}}]'],
  ['select: [@]', '[{},{"@":{"a":1}}]', '[{"@":null},{"@":{"a":1}}]'],
  ['remove: [a]', '[{"@":{},"a":1}]', '[{"@":{}}]'],
  ['remove: [@]', '[{"@":{},"a":1}]', '[{"a":1}]'],
  ['rename: { @: a }', '[{"@":1},{}]', '[{"a":1},{}]'],
  ['rename: { a: @ }', '[{"a":{"b":1}}]', '[{"@":{"b":1}}]'],
  ['split: @', '[{"@":[1]}]', '[{"value":1}]'],
  ['split: { field: l, keep: [k], as: @ }', '[{"k":1,"l":[{"a":1}]}]', '[{"k":1,"@":{"a":1}}]'],
  ['split: { field: l, keep: all }', '[{"@":{},"l":[{"a":1}]}]', '[{"@":{},"a":1}]'],
  ['flatten:', '[{"@":{"a":1}},{"@":1}]', '[{"@.a":1},{"@":1}]'],
  ['clone: { count: 1, as: @ }', '[{}]', '[{"@":0}]'],
  ['sort: @', '[{},{"@":2},{"@":1}]', '[{"@":1},{"@":2},{}]'],
  ['dedupe: @', '[{"@":1},{"@":2},{"@":1}]', '[{"@":1},{"@":2}]'],
  ['aggregate: { by: @, fields: { c: { count: @ } } }', '[{},{"@":1}]', '[{"@":null,"c":0},{"@":1,"c":1}]'],
  ['join: { with: input, on: { @: k }, fields: [v] }', '[{"@":1},{"k":1,"v":2}]', '[{"@":1,"v":2}]'],
  ['call: { workspace: test/same, into: @ }', '[{"@":{}}]', '[{"@":[{"@":{}}]}]'],
];

test.each(
  ['__proto__', 'constructor'].flatMap((name) => named.map((row) => row.map((text) => text.replaceAll('@', name)))),
)('%s treats the name as any other', async (step, input, output) => {
  expect(toJson(await resultOf([step], parseJson(input, 9), { files }))).toBe(output);
  expect(Object.keys(Object.prototype)).toEqual([]);
});

test('aggregate refuses to name a result __proto__, and does not drop it', () => {
  const yaml = workspaceOf(['aggregate: { fields: { __proto__: { count: a } } }']);
  expect(problemsOf({ 'workspaces/a/b.yaml': yaml })).toEqual([expect.stringContaining('rename it in a later step')]);
});

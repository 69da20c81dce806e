import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEqual, keyOf } from '../../src/values/compare.ts';
import { parseJson, toJson } from '../../src/values/json.ts';
import { fromBigInt } from '../../src/values/number.ts';
import { copyValue } from '../../src/values/value.ts';

function values(leaf, name) {
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(fc.tuple(name, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
    ),
  })).value;
}

const anyValue = values(
  fc.oneof(
    fc.constantFrom(null, true, false),
    fc.string({ unit: 'binary' }),
    fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((number) => number + 0),
    fc.bigInt().map(fromBigInt),
  ),
  fc.oneof(fc.string(), fc.constantFrom('__proto__', 'constructor', 'toJSON')),
);

test('any value comes back from JSON, and from a copy, as it was', () => {
  fc.assert(
    fc.property(anyValue, (value) => {
      expect(isEqual(parseJson(toJson(value), 256), value)).toBe(true);
      expect(toJson(copyValue(value))).toBe(toJson(value));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('two values have one key exactly when they are equal', () => {
  const leaves = fc.constantFrom(null, 'null', 1, '1', '\0[]', '[]', 1e21, 10n ** 21n, 10n ** 21n + 1n);
  const all = fc.sample(values(leaves, fc.constantFrom('a', 'b')), { seed: 1, numRuns: 300 });
  const keyed = [...all, [1e21], [10n ** 21n]].map((value) => ({ value, key: keyOf(value) }));
  expect(keyed.filter((a) => keyed.some((b) => (a.key === b.key) !== isEqual(a.value, b.value)))).toEqual([]);
});

test('bad JSON is refused with its line and column', () => {
  expect(() => parseJson('{\n  "a": ]', 256)).toThrow('not valid JSON at line 2, column 8');
  expect(() => parseJson('[1e999]', 256)).toThrow('beyond 1e308');
});

test('limits.nesting: JSON may be 256 levels deep, and no more', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(toJson(parseJson(nested(256), 256))).toBe(nested(256));
  for (const depth of [257, 1_000_000]) expect(() => parseJson(nested(depth), 256)).toThrow('(limits.nesting)');
  expect(parseJson(`"\\"${'['.repeat(70_000)}"`, 256)).toHaveLength(70_001);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { SpliceError, splice } from '../../src/source/splice.ts';

const set = (text, path, value, above?) => splice(text, { path: path.split('.'), value, above });

test.each([
  ['a block map', 'a:\n  b: 1 # one\n\n# next\nz: 2\n', 'a:\n  b: 1 # one\n  k: v\n\n# next\nz: 2\n'],
  ['a flow map', 'a: {b: 1,} # c\n', 'a: {b: 1, k: v,} # c\n'],
  ['an empty flow map', 'a: {}\n', 'a: { k: v }\n'],
  ['an empty entry', 'a: # soon\nz:\n    y: 1\n', 'a: # soon\n    k: v\nz:\n    y: 1\n'],
  ['an empty entry of a flow map', '{ a: , z: 1 }', '{ a: { k: v } , z: 1 }'],
  ['a null', 'a: ~ # soon\n', 'a: # soon\n  k: v\n'],
  ['a file with CRLF, a BOM and no last break', '\uFEFFa:\r\n   b: 1', '\uFEFFa:\r\n   b: 1\r\n   k: v'],
  ['a map that ends in block text', 'a:\n  b: |\n    x\n\nz: 1\n', 'a:\n  b: |\n    x\n  k: v\n\nz: 1\n'],
  ['an alias', 'z: &z { b: 1 }\na: *z # same\n', 'z: &z { b: 1 }\na:\n  <<: *z # same\n  k: v\n'],
  ['a map that an alias shares', 'a: &s\n  b: 1\nz: *s\n', 'a:\n  <<: &s\n    b: 1\n  k: v\nz: *s\n'],
  ['a map that is merged in', 'z: &z { a: { b: 1 } }\n<<: *z\n', 'z: &z { a: { b: 1 } }\n<<: *z\na:\n  b: 1\n  k: v\n'],
])('an entry is added to %s', (_, before, after) => {
  expect(set(before, 'a.k', 'v')).toBe(after);
});

test('a new entry can go above another, and leaves it its comment', () => {
  expect(set('a: 1\n# why\nsteps: []\n', 'p.x', { t: 1 }, ['steps'])).toBe(
    'a: 1\np:\n  x: { t: 1 }\n# why\nsteps: []\n',
  );
});

test('a value is replaced or removed in place', () => {
  expect(set('a: { b: 1,   c: 2 } # c\n', 'a.b', [1, 'true'])).toBe('a: { b: [1, "true"],   c: 2 } # c\n');
  expect(set('a: { b: 1, c: 2 }\n', 'a.b', undefined)).toBe('a: { c: 2 }\n');
  expect(set('a:\n  b:\n    - 1\n  # c\n  c: 2\n', 'a.b', undefined)).toBe('a:\n  # c\n  c: 2\n');
});

test('an edit that would change something else is refused', () => {
  expect(() => set('a: &n 1\nb: *n\n', 'a', 2)).toThrow(SpliceError);
  expect(() => set('a: [\n', 'a', 2)).toThrow('not valid YAML');
});

const key = fc.constantFrom('a', 'b', 'c', 'GET /x/{id}', 'page[size]', '200');
const text = fc.oneof(
  fc.string({ maxLength: 8 }).filter((one) => !/[$#]|^[+-]?0\d|^\+\d/.test(one)),
  fc.constantFrom('two\nlines\n', 'true', 'a, b: c', '${{ a["b"] }}'),
);
const leaf = fc.oneof(text, fc.nat(), fc.constant(null), fc.array(fc.nat(), { maxLength: 2 }));
const mapOf = (inner) => fc.dictionary(key, inner, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
const map = mapOf(fc.oneof(leaf, mapOf(leaf)));
const file = fc
  .record({
    data: mapOf(fc.oneof(leaf, map)),
    shared: fc.option(map),
    indent: fc.integer({ min: 2, max: 5 }),
    collectionStyle: fc.constantFrom('any', 'any', 'flow'),
    nullStr: fc.constantFrom('', '~'),
    newline: fc.constantFrom('\n', '\r\n'),
    mark: fc.constantFrom('', '\uFEFF'),
    end: fc.constantFrom('', '\n', '\n\n# the end\n'),
  })
  .map(({ data, shared, newline, mark, end, ...style }) => {
    const written = stringify(shared ? { ...data, a: shared, b: shared } : data, style);
    const commented = written.replace(/(: \d+|:)$/gm, '$1 # note').replace(/\n$/, end);
    return `${mark}# top\n${commented}`.replaceAll('\n', newline);
  });

const read = (written) => JSON.parse(JSON.stringify(parse(written, { merge: true })));
const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function isWithin(part, whole) {
  let found = 0;
  for (const character of whole) if (character === part[found]) found++;
  return found === part.length;
}

test('any edit changes its entry alone, and adding one only inserts text', () => {
  const path = fc.array(key, { minLength: 1, maxLength: 3 });
  const property = fc.property(
    file,
    path,
    fc.option(fc.oneof(leaf, map), { nil: undefined }),
    (before, keys, value) => {
      // The whole of a shared map cannot be replaced, nor an entry taken out of it.
      fc.pre(!before.includes('&a1') || keys[0] === 'c' || (keys.length > 1 && value !== undefined));
      const expected = read(before);
      let parent = expected;
      let onlyAdds = value !== undefined;
      for (const name of keys.slice(0, -1)) {
        if (!isMap(parent[name]) && value !== undefined) {
          onlyAdds &&= !(name in parent);
          parent[name] = {};
        }
        parent = isMap(parent[name]) ? parent[name] : {};
      }
      onlyAdds &&= !(keys.at(-1) in parent);
      parent[keys.at(-1)] = value;
      fc.pre(JSON.stringify(expected) !== '{}');

      const after = splice(before, { path: keys, value });
      expect(read(after)).toEqual(expected);
      expect(splice(after, { path: keys, value })).toBe(after);
      if (onlyAdds) expect(isWithin(before, after)).toBe(true);
      if (before.includes('\r\n')) expect(after).not.toMatch(/(?<!\r)\n/);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 600 });
});

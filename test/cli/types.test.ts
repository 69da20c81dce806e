import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeProject, repository } from '../harness.ts';

/** Compiles `usage` against the printed types, and gives what the compiler has against either. */
function complaints(files, args, usage) {
  const project = makeProject(files);
  const { status, stdout, stderr } = project.cli(['types', ...args]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const compilerOptions = { strict: true, noEmit: true, erasableSyntaxOnly: true, types: [], lib: ['es2023'] };
  project.write({ 'types.ts': stdout, 'usage.ts': usage, 'tsconfig.json': JSON.stringify({ compilerOptions }) });
  const compiled = spawnSync(join(repository, 'node_modules/.bin/tsc'), ['-p', project.root], { encoding: 'utf8' });
  return compiled.status === 0 ? '' : `${compiled.stdout}${compiled.stderr}\n${stdout}`;
}

test('types refer to each other and to themselves', () => {
  const api = `
    schemas:
      Node:
        title: Not its name
        description: Ends a comment */ early
        type: object
        required: [name]
        properties:
          name: { type: string }
          owner: { $ref: user-account }
          children: { type: array, items: { $ref: Node } }
          parent: { $ref: '#' }
          size: { $ref: '#/$defs/size' }
          colour: { $ref: '#colour' }
          mail: { $ref: 'user-account#/properties/mail' }
          place: { $ref: 'https://example.com/place' }
        $defs:
          size: { type: integer }
          other: { $anchor: colour, enum: [red, green] }
      user-account: { type: object, properties: { mail: { type: string }, home: { $ref: Node } } }
      Place: { $id: 'https://example.com/place', type: string }
      Admin: { $ref: user-account, required: [level], properties: { level: { type: integer } } }
      Alias: { $ref: Node }`;
  const usage = `
    import type { Admin, Alias, Node } from './types';
    export const node: Alias = { name: 'a', children: [{ name: 'b' }], owner: { home: { name: 'c' } }, size: 1 };
    export const more: Node = { name: 'a', parent: node, colour: 'red', mail: 'm', place: 'p' };
    export const admin: Admin = { mail: 'm', level: 1 };
    // @ts-expect-error
    export const nameless: Node = { name: 'a', parent: {} };
    // @ts-expect-error
    export const misspelled: Node = { name: 'a', sise: 1 };
    // @ts-expect-error
    export const blue: Node = { name: 'a', colour: 'blue' };
    // @ts-expect-error
    export const place: Node = { name: 'a', place: 1 };
    // @ts-expect-error
    export const mail: Admin = { mail: 1, level: 1 };`;
  expect(complaints({ 'apis/tree.yaml': api }, ['tree'], usage)).toBe('');
});

test('the keywords of JSON Schema 2020-12 shape the types', () => {
  const api = `
    schemas:
      Pair: { type: array, prefixItems: [{ type: string }, { type: number }], items: false, minItems: 2 }
      Row: { type: array, prefixItems: [{ type: string }], items: { type: number }, minItems: 1 }
      Note: { type: [string, "null"], default: 5 }
      Kind: { const: fixed }
      Id: { type: integer, maximum: 9223372036854775807 }
      Counts: { type: object, properties: { unit: { type: string } }, additionalProperties: { type: integer } }
      Free: { type: object }
      Anything: true
      Described: { description: Any value }
      Nothing: false`;
  const usage = `
    import type * as T from './types';
    export const good: [T.Pair, T.Row, T.Note, T.Kind, T.Id, T.Counts, T.Free, T.Anything] =
      [['a', 1], ['a', 1, 2], null, 'fixed', 1, { a: 1 }, { a: 1 }, 1];
    export const described: T.Described = 1;
    // @ts-expect-error
    export const long: T.Pair = ['a', 1, 2];
    // @ts-expect-error
    export const swapped: T.Row = [1, 'a'];
    // @ts-expect-error
    export const note: T.Note = 5;
    // @ts-expect-error
    export const nothing: T.Nothing = 1;`;
  expect(complaints({ 'apis/a.yaml': api }, ['a'], usage)).toBe('');
});

test('equal names stay apart, in two APIs and in one', () => {
  const files = {
    'apis/shop.yaml': 'schemas: { item: { type: boolean }, Item: { type: string }, 2fa.code: { $ref: item } }',
    'apis/old-shop.yaml': 'schemas: { Item: { type: number } }',
  };
  const usage = `
    import type { OldShop, Shop } from './types';
    export const all: [Shop.Item, Shop.Item2, Shop.Schema2FaCode, OldShop.Item] = ['a', true, true, 1];`;
  expect(complaints(files, [], usage)).toBe('');
});

test('a project with no schemas gives an empty module', () => {
  expect(complaints({ 'apis/a.yaml': 'title: A' }, [], "import type {} from './types';")).toBe('');
});

test('a reference to a file is refused, not read', () => {
  const project = makeProject({ 'other.json': '{ "const": "planted" }' });
  project.write({ 'apis/a.yaml': `schemas: { A: { $ref: "file://${project.path('other.json')}" } }` });
  expect(project.cli(['types'])).toMatchObject({ status: 1, stdout: '' });
});

test('an unknown namespace fails with the nearest one', () => {
  const { status, stderr } = makeProject({ 'apis/shop.yaml': 'title: Shop' }).cli(['types', 'shpo']);
  expect(status).toBe(1);
  expect(stderr).toContain('did you mean "shop"?');
});

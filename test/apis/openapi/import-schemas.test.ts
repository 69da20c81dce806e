import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { importApi } from '../../../src/apis/openapi/import.ts';
import { imported } from './round-trip.ts';

const NULL = { type: 'null' };
const other = { $ref: '#/components/schemas/Other' };

const convert = (schemas, openapi = '3.0.3') =>
  imported(JSON.stringify({ openapi, components: { schemas: { Other: { type: 'object' }, ...schemas } } }));

test.for([
  ['nullable', { type: 'string', enum: ['a'], nullable: true }, { type: ['string', 'null'], enum: ['a', null] }],
  [
    'a nullable reference',
    { allOf: [other], nullable: true, title: 'T' },
    { anyOf: [{ $ref: 'Other' }, NULL], title: 'T' },
  ],
  ['a nullable choice', { anyOf: [other], 'x-nullable': true }, { anyOf: [{ $ref: 'Other' }, NULL] }],
  [
    'a boolean exclusive bound',
    { minimum: '1', exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false },
    { exclusiveMinimum: 1, maximum: 2 },
  ],
  ['required on a property', { properties: { a: { required: true } } }, { properties: { a: {} }, required: ['a'] }],
  [
    'a value of the wrong type',
    { type: 'integer', enum: ['1', 1, 2], default: '2' },
    { type: 'integer', enum: [1, 2], default: 2 },
  ],
  ['a file', { type: 'file' }, { type: 'string', format: 'binary' }],
  ['a tuple', { items: [other], additionalItems: false }, { prefixItems: [{ $ref: 'Other' }], items: false }],
  ['a loose pattern', { pattern: '\\A[\\w-.\\_]+\\:{id}\\-\\z' }, { pattern: '^[\\w\\-._]+:\\{id\\}-$' }],
  [
    'a discriminator',
    { discriminator: { propertyName: 'k', mapping: { a: other.$ref, b: 'Other' } } },
    { discriminator: { propertyName: 'k', mapping: { a: 'Other', b: 'Other' } } },
  ],
])('%s is carried over', async ([, written, expected]) => {
  const { api, lost } = await convert({ It: written });
  expect(api.schemas.It).toEqual(expected);
  expect([...lost('keyword'), ...lost('value')]).toEqual([]);
});

test('what cannot be carried over is listed, and the rest of the schema stays', async () => {
  const { api, lost } = await convert({
    It: { type: 'integer', default: 'many', pattern: '(?i)a', enum: [], colour: 1, 'x-go': 1, items: 'string' },
  });
  expect(api.schemas.It).toEqual({ type: 'integer', items: {} });
  const keys = (kind) => lost(kind).map((at) => at.replace('components.schemas.It.', ''));
  expect(['keyword', 'value', 'extension', 'malformed'].map(keys)).toEqual([
    ['pattern', 'enum', 'colour'],
    ['default'],
    ['x-go'],
    ['items'],
  ]);
});

test('what stands beside a reference counts from OpenAPI 3.1 on', async () => {
  const It = { ...other, description: 'Mine', minProperties: 1 };
  expect((await convert({ It })).api.schemas.It).toEqual({ $ref: 'Other', description: 'Mine' });
  expect((await convert({ It }, '3.1.0')).api.schemas.It).toEqual({ ...It, $ref: 'Other' });
});

test('odd names are changed, and the targets of deep pointers and anchors get names', async () => {
  const { api, lost } = await convert(
    {
      'Page«a/b»': {
        properties: { next: { $ref: '#/components/schemas/Page%C2%ABa~1b%C2%BB' }, n: { type: 'integer' } },
      },
      Page_a_b: { $ref: '#/components/schemas/Page«a~1b»/properties/n' },
      Tree: {
        $id: 'https://example.com/tree',
        $defs: { leaf: { $anchor: 'leaf' } },
        anyOf: [{ $ref: '#/$defs/leaf' }, { $ref: '#leaf' }, { items: { $ref: '#' } }],
      },
    },
    '3.1.0',
  );
  expect(api.schemas.Page_a_b2.properties.next).toEqual({ $ref: 'Page_a_b2' });
  expect(api.schemas[api.schemas.Page_a_b.$ref]).toEqual({ type: 'integer' });
  expect(api.schemas.Tree).toEqual({
    anyOf: [{ $ref: 'Tree.leaf' }, { $ref: 'Tree.leaf' }, { items: { $ref: 'Tree' } }],
  });
  expect(lost('name')).toHaveLength(1);
});

test('external, dangling and endless references take any value', async () => {
  const { api, lost } = await convert({
    External: { $ref: '../common.json#/definitions/Other' },
    Dangling: { $ref: '#/components/schemas/None' },
    Endless: { $ref: '#/components/schemas/Endless' },
  });
  expect(api.schemas).toMatchObject({ External: {}, Dangling: {}, Endless: {} });
  expect(lost('reference')).toHaveLength(3);
});

// Not by `imported`, whose validator takes every "$ref" for a reference.
test('data and property names that look like keywords stay as they are', () => {
  const It = { properties: { $ref: {}, nullable: {} }, example: other };
  const document = JSON.stringify({ openapi: '3.0.0', components: { schemas: { It } } });
  const { text, losses } = importApi(document, { namespace: 'a', isUser: () => true });
  expect(parse(text).schemas).toEqual({ It });
  expect(losses).toEqual([]);
});

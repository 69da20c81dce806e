import { expect, test } from 'vitest';
import { describeErrors, SchemaSet } from '../../src/values/schema.ts';

const big = 9007199254740993n;
const set = SchemaSet.of({ Id: { type: 'integer', maximum: big - 1n } });

// biome-ignore format: a table
test.each([
  [{ required: ['a'], additionalProperties: false }, { b: 1 }, 'body.a is required; body.b is not allowed'],
  [{ required: ['constructor'] }, {}, 'body.constructor is required'],
  [{ additionalProperties: { items: { enum: [1, 2] } } }, { 'a/b': [1, 3] }, 'body.a/b[1] must be one of 1, 2'],
  [{ multipleOf: 0.01 }, 19.99, ''],
  [{ multipleOf: 0.01 }, 19.999, 'body must be a multiple of 0.01'],
  [{ uniqueItems: true }, [{ a: 1, b: 2 }, { b: 2, a: 1 }], 'body must not have duplicate items'],
  [{ uniqueItems: true }, [big, big - 1n], ''],
  [{ multipleOf: 2 }, big, 'body must be a multiple of 2'],
  [{ const: big }, big, ''],
  [{ enum: [big] }, big - 1n, `body must be one of ${big}`],
  [{ exclusiveMinimum: big - 1n }, big, ''],
  [{ items: { $ref: 'Id' } }, [big - 1n, big], `body[1] must be <= ${big - 1n}`],
  [{ propertyNames: { enum: ['id'] }, properties: { id: { type: 'integer' } } }, { id: big }, ''],
])('the schema %o says of %o: "%s"', (schema, value, message) => {
  expect(describeErrors(set.validator(schema)(value, 'body') ?? [])).toBe(message);
});

test('a huge bad value gets only its first fault', () => {
  expect(set.validator({ items: { type: 'string' } })(Array(50_000).fill(1), 'body')).toHaveLength(1);
});

import { isRow, type Row, type Value } from '../../values/value.ts';
import { mapInner } from '../openapi/inner-schemas.ts';
import { DEFINITIONS } from './bundle.ts';

/** The generator would take a `title` for a type's name, and guess a type from a `default`. */
const ignored = new Set(['title', 'default', 'example', 'examples', 'discriminator', 'if', 'then', 'else', 'not']);
const shaping = [
  'properties',
  'patternProperties',
  'additionalProperties',
  'items',
  'prefixItems',
  'enum',
  'const',
  'anyOf',
  'oneOf',
  'allOf',
];
/** Longer lists are not spelled out as tuples. */
const LONGEST_TUPLE = 8;

/** A bundled 2020-12 schema in the older draft that the generator reads. */
export function toOlderDraft(source: Value, typeName: (definition: string) => string): Row {
  if (!isRow(source)) return { tsType: source ? 'unknown' : 'never' };
  const kept = Object.entries(source).filter(([keyword]) => !ignored.has(keyword) && !keyword.startsWith('x-'));
  const schema = mapInner(Object.fromEntries(kept), (inner) => (isRow(inner) ? toOlderDraft(inner, typeName) : inner));
  if (source.title !== undefined) schema.description ??= source.title;
  convertList(schema);
  convertObject(schema);
  // The generator would take a schema that only describes its value for an object's.
  if (!shaping.some((keyword) => keyword in schema) && !schema.type && !schema.required) schema.tsType = 'unknown';
  if (typeof schema.$ref === 'string') {
    const tsType = typeName(schema.$ref.slice(DEFINITIONS.length));
    delete schema.$ref;
    if (shaping.every((keyword) => schema[keyword] === undefined)) schema.tsType = tsType;
    else schema.allOf = [{ tsType }, ...(Array.isArray(schema.allOf) ? schema.allOf : [])];
  }
  return schema;
}

function convertList(schema: Row): void {
  const { prefixItems, minItems, maxItems, items = schema.unevaluatedItems ?? true } = schema;
  if (Array.isArray(prefixItems)) {
    const isFull = typeof maxItems === 'number' && maxItems <= prefixItems.length;
    Object.assign(schema, { items: prefixItems, additionalItems: isFull ? false : items });
    delete schema.prefixItems;
    if (!isFull) delete schema.maxItems;
    if (Number(minItems) > prefixItems.length) schema.minItems = prefixItems.length;
  } else if (minItems !== maxItems || Number(minItems) > LONGEST_TUPLE) {
    delete schema.minItems;
    delete schema.maxItems;
  }
}

function convertObject(schema: Row): void {
  const { properties, unevaluatedProperties } = schema;
  if (unevaluatedProperties !== undefined) schema.additionalProperties ??= unevaluatedProperties;
  // An object that lists no fields may have any.
  const isOpen = [schema.type].flat().includes('object') && !schema.patternProperties && !schema.$ref;
  const isCombined = schema.allOf || schema.anyOf || schema.oneOf;
  if (isOpen && !isCombined && Object.keys(properties ?? {}).length === 0) schema.additionalProperties ??= true;
}

import * as z from 'zod';
import type { Cursor } from '../source/cursor.ts';
import { readSpec } from '../source/spec.ts';
import { unknown } from '../source/suggest.ts';
import { messageOf } from '../values/data-error.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import { isRow } from '../values/value.ts';
import { anyValue, bound } from './specs.ts';

const count = z.number().min(0).multipleOf(1);
const typeName = z.enum(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'], {
  error: (issue) => (issue.input === null ? 'write "null" in quotes' : undefined),
});
const regularExpression = z.string().superRefine((source, context) => {
  try {
    new RegExp(source, 'u');
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

const each = <Spec extends z.ZodType>(spec: Spec, names: string) =>
  Object.fromEntries(names.split(' ').map((name) => [name, spec.optional()]));

const oneSchema =
  'items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties not if then else contentSchema';
const schemaLists = 'allOf anyOf oneOf prefixItems';
const schemaMaps = 'properties patternProperties dependentSchemas $defs definitions';

/** The keywords of JSON Schema 2020-12 and OpenAPI 3.1, with `inner` wherever a schema stands inside. */
export function keywordsSpec(inner: z.ZodType) {
  return z.strictObject({
    type: z.union([typeName, z.array(typeName).min(1)]).optional(),
    ...each(z.string(), 'title description format $ref $id $schema $anchor $dynamicRef $dynamicAnchor $comment'),
    ...each(z.string(), 'contentEncoding contentMediaType'),
    ...each(bound, 'minimum maximum exclusiveMinimum exclusiveMaximum'),
    ...each(count, 'minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains'),
    ...each(z.boolean(), 'uniqueItems readOnly writeOnly deprecated'),
    ...each(anyValue, 'const default example discriminator xml externalDocs'),
    ...each(inner, oneSchema),
    ...each(z.array(inner).min(1), schemaLists),
    ...each(z.record(z.string(), inner), schemaMaps),
    enum: z.array(anyValue).optional(),
    examples: z.array(anyValue).optional(),
    required: z.array(z.string(), { error: 'expected a list of field names, written beside "properties"' }).optional(),
    dependentRequired: z.record(z.string(), z.array(z.string())).optional(),
    multipleOf: z.number().positive().optional(),
    pattern: regularExpression.optional(),
  });
}

const oneLevel = z.union([z.boolean(), keywordsSpec(z.unknown())]);

/** Stands for a schema in a spec. `readSchema` checks what it holds. */
export const schemaSpec = z.unknown().meta({ id: 'JsonSchema' });

/** Each schema directly inside this one. */
export function innerSchemas(at: Cursor): Cursor[] {
  const present = (names: string) =>
    names.split(' ').flatMap((name) => (at.at(name).value === undefined ? [] : at.at(name)));
  return [
    ...present(oneSchema),
    ...present(schemaLists).flatMap((list) => (Array.isArray(list.value) ? list.items() : [])),
    ...present(schemaMaps).flatMap((map) => map.entries().map(([, inner]) => inner)),
  ];
}

/** Checks a schema, or the name of one among `names`. Gives it only if it is sound. */
export function readSchema(at: Cursor, names: readonly string[]): Schema | undefined {
  if (typeof at.value === 'string') {
    return names.includes(at.value) ? { $ref: at.value } : at.error(unknown('schema', at.value, names));
  }
  return checkLevel(at, names, false) && (isRow(at.value) || typeof at.value === 'boolean') ? at.value : undefined;
}

function checkLevel(at: Cursor, names: readonly string[], insideId: boolean): boolean {
  const { value } = at;
  if (typeof value === 'string') {
    const fix = names.includes(value) ? `{ $ref: ${value} }` : `{ type: ${value} }`;
    return at.error(`expected a schema, such as ${fix}`) ?? false;
  }
  let own = value;
  if (isRow(value)) {
    if ('nullable' in value)
      at.at('nullable').error('JSON Schema allows null by a list: type: [string, "null"]', 'key');
    own = Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith('x-') && key !== 'nullable'));
  }
  let sound = readSpec(oneLevel, at.holding(own)) !== undefined;
  const hasId = insideId || at.at('$id').value !== undefined;
  const target = at.at('$ref').value;
  if (typeof target === 'string' && !hasId && !/^#|:/.test(target) && !names.includes(target.replace(/#.*/, ''))) {
    sound = at.at('$ref').error(unknown('schema', target, names)) ?? false;
  }
  for (const pattern of at.at('patternProperties').keys()) {
    sound &&= readSpec(regularExpression, at.at('patternProperties', pattern).holding(pattern)) !== undefined;
  }
  return innerSchemas(at).reduce((all, inner) => checkLevel(inner, names, hasId) && all, sound);
}

/**
 * Plain keywords and names are fully checked by `readSchema`, so their schemas are compiled on first use.
 * Only compiling tells whether pointers, URIs and anchors resolve.
 */
export function verifyReferences(at: Cursor, schema: Schema, set: SchemaSet): void {
  const hasPointer = (inner: Cursor): boolean =>
    /[#:]/.test(String(inner.at('$ref').value)) ||
    inner.keys().some((key) => /^\$(?:id|anchor|dynamic)/.test(key)) ||
    innerSchemas(inner).some(hasPointer);
  if (!hasPointer(at)) return;
  try {
    set.compile(schema, false);
  } catch (error) {
    const name = /#\/components\/schemas\/([\w.-]+)/.exec(messageOf(error))?.[1];
    at.error(`the schema cannot be compiled: ${messageOf(error)}${name ? `; write "$ref: ${name}"` : ''}`);
  }
}

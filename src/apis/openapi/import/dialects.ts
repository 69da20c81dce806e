import { isRow, type Row, type Value } from '../../../values/value.ts';

// Older drafts, OpenAPI 3.0, Swagger and common slips, as JSON Schema 2020-12 says them. Each takes one level.

const typeAliases = new Map([
  ...['int', 'int32', 'int64', 'long'].map((alias) => [alias, 'integer'] as const),
  ...['float', 'double', 'decimal'].map((alias) => [alias, 'number'] as const),
  ['bool', 'boolean'],
  ['file', 'string'],
]);

export const isAnnotation = (key: string) =>
  /^(?:title|description|default|examples?|deprecated|readOnly|writeOnly|xml|externalDocs|\$comment)$/.test(key);

export function upgrade(written: Row): Row {
  const schema = { ...written };
  for (const step of [upgradeType, upgradeBounds, upgradeRequired, upgradeKeywords]) step(schema);
  return schema;
}

function upgradeType(schema: Row): void {
  if (schema.type === 'file') schema.format = 'binary';
  if (schema.type === undefined || schema.type === null) return;
  const names = [schema.type].flat().map((type) => String(type).toLowerCase());
  const types = [...new Set(names.map((name) => typeAliases.get(name) ?? name))];
  schema.type = types.length === 1 ? (types[0] ?? null) : types;
}

function upgradeBounds(schema: Row): void {
  for (const [key, value] of Object.entries(schema)) {
    const isNumeric = /^(?:min|max|exclusive|multipleOf)/.test(key);
    if (isNumeric && typeof value === 'string' && /^-?\d+(?:\.\d+)?$/.test(value)) schema[key] = Number(value);
  }
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    const [limit, isExclusive] = [schema[bound], schema[exclusive]];
    if (typeof isExclusive !== 'boolean') continue;
    delete schema[exclusive];
    if (!isExclusive || limit === undefined) continue;
    schema[exclusive] = limit;
    delete schema[bound];
  }
}

/** `required: true` on a property belongs in its parent's list. */
function upgradeRequired(schema: Row): void {
  if (typeof schema.required === 'boolean') delete schema.required;
  const { properties, required = [] } = schema;
  if (!Array.isArray(required)) return;
  const fields = Object.entries(isRow(properties) ? properties : {});
  const flagged = fields.flatMap(([name, field]) => (isRow(field) && field.required === true ? name : []));
  const names = [...new Set([...required.map(String), ...flagged])];
  if (names.length > 0) schema.required = names;
  else delete schema.required;
}

function upgradeKeywords(schema: Row): void {
  const { items, additionalItems, dependencies, discriminator, examples, $dynamicRef } = schema;
  if (Array.isArray(items)) {
    schema.prefixItems = items;
    if (additionalItems === undefined) delete schema.items;
    else schema.items = additionalItems;
    delete schema.additionalItems;
  }
  if (isRow(dependencies)) {
    const entries = Object.entries(dependencies);
    const lists = entries.filter(([, needed]) => Array.isArray(needed));
    const schemas = entries.filter(([, needed]) => !Array.isArray(needed));
    if (lists.length > 0) schema.dependentRequired = Object.fromEntries(lists);
    if (schemas.length > 0) schema.dependentSchemas = Object.fromEntries(schemas);
    delete schema.dependencies;
  }
  if (typeof discriminator === 'string') schema.discriminator = { propertyName: discriminator };
  if (isRow(examples)) {
    schema.examples = Object.values(examples).map((example) => (isRow(example) ? (example.value ?? example) : example));
  }
  if ($dynamicRef !== undefined && schema.$ref === undefined) {
    schema.$ref = $dynamicRef;
    delete schema.$dynamicRef;
  }
}

const NULL = { type: 'null' };

/** What `nullable: true` means to its authors. */
export function orNull(schema: Row): Row {
  const { type, enum: values, anyOf } = schema;
  const combined = ['$ref', 'allOf', 'oneOf', 'not', 'const', 'anyOf'].filter((key) => key in schema);
  if (combined.some((key) => key !== 'anyOf')) {
    const entries = Object.entries(schema);
    const strict = Object.fromEntries(entries.filter(([key]) => !isAnnotation(key)));
    const lone = Object.keys(strict).length === 1 && Array.isArray(strict.allOf) ? strict.allOf : [];
    const branches = [...(lone.length === 1 ? lone : [strict]), NULL];
    return { anyOf: branches, ...Object.fromEntries(entries.filter(([key]) => isAnnotation(key))) };
  }
  const plus = (list: Value[], item: Value) => (list.includes(item) ? list : [...list, item]);
  return {
    ...schema,
    ...(type !== undefined && type !== 'null' && { type: plus([type].flat(), 'null') }),
    ...(Array.isArray(values) && { enum: plus(values, null) }),
    ...(Array.isArray(anyOf) && { anyOf: [...anyOf, NULL] }),
  };
}

// Reads the JSON Schema of a spec as keys, types and meanings.
import { toJsonSchema } from '../../src/project/editor-schemas.ts';
import { toJson } from '../../src/values/json.ts';
import { duration, size } from '../../src/values/units.ts';
import { code, table } from './markdown.js';

const patterns = new Map([
  [toJsonSchema(duration).pattern, 'duration'],
  [toJsonSchema(size).pattern, 'size'],
]);

const literal = (value) => code(typeof value === 'string' && value !== '' ? value : toJson(value));

/** Each form that a value may take. */
function formsOf(schema) {
  const forms = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (forms) return forms.flatMap(formsOf);
  if (Array.isArray(schema.type)) return schema.type.flatMap((type) => formsOf({ ...schema, type }));
  return schema.type === 'null' ? [] : [schema];
}

const isUsersSchema = (form) => form.$ref?.endsWith('/JsonSchema') || form.properties?.$ref !== undefined;

export function typeOf(schema) {
  const all = new Set(formsOf(schema).flatMap(typeOfForm));
  const types = [...all].filter((type) => type !== 'integer' || !all.has('number'));
  return types.length < 2 ? types.join('') : `${types.slice(0, -1).join(', ')} or ${types.at(-1)}`;
}

function typeOfForm(form) {
  if (isUsersSchema(form)) return 'JSON Schema';
  if (form.const !== undefined) return literal(form.const);
  if (form.enum) return form.enum.map(literal);
  if (form.type === 'array') return collection('list', form.items);
  if (form.type === 'object') return form.properties ? 'map' : collection('map', form.additionalProperties);
  if (form.type === 'string')
    return form.pattern?.includes('\\$\\{\\{') ? 'expression' : (patterns.get(form.pattern) ?? 'text');
  return form.type ?? 'any value';
}

function collection(kind, inner) {
  const type = typeof inner === 'object' && !Array.isArray(inner) ? typeOf(inner) : 'any value';
  if (type === 'any value') return kind;
  return `${kind} of ${type.includes(' or ') ? `(${type})` : type.replace(/^(map|list|integer|number)\b/, '$1s')}`;
}

/** The keys inside a value, through any lists and maps of names. `via` is the way there, such as `[]` or `.<name>`. */
export function keysOf(schema, via = '') {
  const keys = formsOf(schema).flatMap((form) => {
    const own = Object.entries(form.properties ?? {})
      // JSON Schema's own keywords are documented by JSON Schema.
      .filter(([, inner]) => !isUsersSchema(form) || inner.description)
      .map(([name, inner]) => ({ name, via, schema: inner, required: form.required?.includes(name) }));
    const inside = (inner, step) => (typeof inner === 'object' ? keysOf(inner, via + step) : []);
    return [...own, ...inside(form.items, '[]'), ...inside(form.additionalProperties, '.<name>')];
  });
  return [...new Map(keys.map((key) => [`${key.via}.${key.name}`, key])).values()];
}

export const descriptionOf = (schema) =>
  schema.description ?? formsOf(schema).find((form) => form.description)?.description ?? '';

function defaultOf({ schema, required }) {
  if (required) return 'required';
  return schema.default === undefined || toJson(schema.default) === '{}' ? '' : literal(schema.default);
}

/** Each key has a `label`, which is Markdown. */
export function keyTable(keys) {
  const rows = keys.map((key) => [key.label, typeOf(key.schema), defaultOf(key), descriptionOf(key.schema)]);
  return table(['Key', 'Type', 'Default', 'Meaning'], rows);
}

import { conversions } from '../values/convert.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import { getField, isRow, type Row, type Value } from '../values/value.ts';

/** The schema with all that it refers to or combines, as far as they can say what type a value has. */
export function branches(schema: Value | undefined, set: SchemaSet, seen = new Set<Value>()): Row[] {
  if (!isRow(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const named = typeof schema.$ref === 'string' ? getField(set.definitions, schema.$ref) : null;
  const inner = [named, schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [schema, ...inner.flatMap((branch) => branches(branch, set, seen))];
}

/** The JSON types that a schema names, or that its `enum` and `const` show. */
export function typesOf(schema: Value | undefined, set: SchemaSet): string[] {
  return branches(schema, set).flatMap(({ type, enum: values, const: only }) => {
    if (type !== undefined) return [type].flat().map(String);
    return [values ?? only ?? []].flat().map((value) => (typeof value === 'bigint' ? 'integer' : typeof value));
  });
}

/** For the schema of a list, that of its items. */
export function itemsOf(schema: Value | undefined, set: SchemaSet): Schema | undefined {
  if (!typesOf(schema, set).includes('array')) return undefined;
  return (
    branches(schema, set)
      .map(({ items }) => items)
      .find(isRow) ?? true
  );
}

export interface FromText {
  isList: boolean;
  expected: string;
  /** Takes each occurrence of a name in a query or a form. Gives `undefined` if they do not spell the type. */
  convert(texts: readonly string[]): Value | undefined;
}

const scalarTypes = ['integer', 'number', 'boolean', 'object', 'string'] as const;

/** How text from a URL, a header or a form gets the type of its schema. Without a type, it stays text. */
export function fromText(schema: Value | undefined, set: SchemaSet, nested = false): FromText {
  const types = typesOf(schema, set);
  const items = nested ? undefined : itemsOf(schema, set);
  if (items !== undefined) {
    const item = fromText(items, set, true);
    return {
      isList: true,
      expected: `a list, with each item ${item.expected}`,
      convert(texts) {
        const values = texts.flatMap((text) => item.convert([text]) ?? []);
        return values.length === texts.length ? values : undefined;
      },
    };
  }
  const known = scalarTypes.filter((type) => types.includes(type)).map((type) => conversions[type]);
  const candidates = known.length > 0 ? known : [conversions.string];
  return {
    isList: false,
    expected: candidates.map(({ expected }) => expected).join(' or '),
    convert([text = '']) {
      for (const { convert } of candidates) {
        const value = convert(text);
        if (value !== undefined) return value;
      }
      return undefined;
    },
  };
}

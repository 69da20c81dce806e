import * as z from 'zod';
import { keywordsSpec } from '../../../pipeline/schemas.ts';
import type { Cursor } from '../../../source/cursor.ts';
import { keyOf } from '../../../values/compare.ts';
import { conversions } from '../../../values/convert.ts';
import { toJson } from '../../../values/json.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';
import { isAnnotation, upgrade } from './dialects.ts';
import { type Foreign, textAt } from './foreign.ts';
import { strictPattern } from './pattern.ts';

const keywords = new Map<string, z.ZodType>(Object.entries(keywordsSpec(z.unknown()).shape));

/** Whatever is referred to gets a name of its own, so nothing needs these any more. */
const scaffolding = /^(?:\$(?:id|schema|anchor|dynamicAnchor|defs)|definitions|(?:x-)?nullable)$/;

/** One level of a schema, with only what `check` takes. */
export function soundKeywords(written: Row, at: Cursor, foreign: Foreign): Row {
  const schema: Row = {};
  const ignoresSiblings = foreign.isBefore31 && typeof written.$ref === 'string';
  for (const [key, given] of Object.entries(upgrade(written))) {
    if (scaffolding.test(key)) continue;
    if (ignoresSiblings && key === 'type' && foreign.end(at)?.at(key).value === given) continue;
    const entry = at.at(key).holding(given);
    const isText = (key === 'description' || key === 'title') && (given === null || typeof given !== 'object');
    const value = isText ? textAt(entry) : key === 'pattern' ? strictPattern(String(given)) : given;
    if (isText && value === undefined) continue;
    if (key.startsWith('x-')) foreign.lose('extension', entry);
    else if (ignoresSiblings && key !== '$ref' && !isAnnotation(key)) foreign.lose('keyword', entry, 'beside $ref');
    // An empty list would refuse every value, which no vendor means.
    else if (key === 'enum' && Array.isArray(value) && value.length === 0) foreign.lose('keyword', entry);
    else if (value !== undefined && keywords.get(key)?.safeParse(value, { jitless: true }).success) schema[key] = value;
    else foreign.lose('keyword', entry, typeof given === 'object' ? undefined : String(given));
  }
  if (isRow(schema.patternProperties)) {
    const entries = Object.entries(schema.patternProperties).flatMap(([source, inner]) => {
      const pattern = strictPattern(source) ?? foreign.lose('keyword', at.at('patternProperties', source));
      return pattern === undefined ? [] : [[pattern, inner]];
    });
    schema.patternProperties = Object.fromEntries(entries);
  }
  fitValues(schema, at, foreign);
  return schema;
}

function fitValues(schema: Row, at: Cursor, foreign: Foreign): void {
  if (schema.type === undefined) return;
  const types = [schema.type].flat().map(String);
  const fit = (value: Value, key: string) => {
    const fitted = ofType(value, types);
    return fitted === undefined ? foreign.lose('value', at.at(key), toJson(value)) : fitted;
  };
  if (Array.isArray(schema.enum)) {
    const values = schema.enum.map((value) => fit(value, 'enum')).filter((value) => value !== undefined);
    if (values.length === 0) delete schema.enum;
    else schema.enum = [...new Map(values.map((value) => [keyOf(value), value])).values()];
  }
  if (schema.default !== undefined) {
    const value = fit(schema.default, 'default');
    if (value === undefined) delete schema.default;
    else schema.default = value;
  }
}

function typesOfValue(value: Value): string[] {
  if (typeof value === 'bigint' || Number.isInteger(value)) return ['integer', 'number'];
  return [Array.isArray(value) ? 'array' : typeof value];
}

/** The value, or what it spells in one of the types: `"10"` for an integer, `10` for text. Null may mean "none". */
function ofType(value: Value, types: readonly string[]): Value | undefined {
  if (value === null || typesOfValue(value).some((type) => types.includes(type))) return value;
  if (typeof value === 'object') return undefined;
  if (types.includes('string')) return String(value);
  const type = (['integer', 'number', 'boolean'] as const).find((name) => types.includes(name));
  return type && conversions[type].convert(String(value));
}

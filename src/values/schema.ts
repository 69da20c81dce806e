import { createRequire } from 'node:module';
import type { Ajv2020, ErrorObject, ValidateFunction } from 'ajv/dist/2020.js';
import { LRUCache } from 'lru-cache';
import type { FieldError } from './data-error.ts';
import { toJson } from './json.ts';
import { compilePattern } from './pattern.ts';
import { pointerParts, replaceComparisons } from './schema-exact.ts';
import { isRow, type Row, type Value } from './value.ts';

/** JSON Schema 2020-12. */
export type Schema = boolean | Row;

/** Gives the bad fields, named below `root`, or `undefined` if the value is valid. */
export type Validator = (value: Value, root: string, mayHoldBigInts?: boolean) => FieldError[] | undefined;

const require = createRequire(import.meta.url);

/** Listing every fault of a larger value could cost far more than the value did, so only its first is given. */
const VALUES_FOR_ALL_FAULTS = 20_000;
const LISTED_FAULTS = 100;

const inheritedName = new RegExp(`"(?:${Object.getOwnPropertyNames(Object.prototype).join('|')})"`);

/** Schemas that refer to each other by name. Nothing is compiled, nor Ajv loaded, until a value needs it. */
export class SchemaSet {
  static readonly #sets = new LRUCache<string, SchemaSet>({ max: 2000 });

  /** The same definitions give the same set, so a reload compiles only what changed. */
  static of(definitions: Readonly<Record<string, Schema>>): SchemaSet {
    const text = toJson(definitions);
    const set = SchemaSet.#sets.get(text) ?? new SchemaSet(definitions, text);
    SchemaSet.#sets.set(text, set);
    return set;
  }

  readonly definitions: Readonly<Record<string, Schema>>;
  readonly #text: string;
  readonly #compilers = new Map<string, Ajv2020>();
  readonly #compiled = new LRUCache<string, ValidateFunction>({ maxSize: 1000, sizeCalculation: () => 1 });

  private constructor(definitions: Readonly<Record<string, Schema>>, text: string) {
    this.definitions = definitions;
    this.#text = text;
  }

  validator(schema: Schema): Validator {
    let quick: ValidateFunction | undefined;
    return (value, root, mayHoldBigInts = true) => {
      quick ??= this.compile(schema, false);
      const exact = mayHoldBigInts && hasBigInt(value);
      if (!exact && quick(value)) return undefined;
      const data = exact ? JSON.parse(toJson(value)) : value;
      const validate = this.compile(schema, remaining(value, VALUES_FOR_ALL_FAULTS) > 0, exact);
      if (validate.call({ value }, data)) return undefined;
      const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== 'if' && keyword !== 'propertyNames');
      return errors.slice(0, LISTED_FAULTS).map((error) => fieldError(error, root));
    };
  }

  /** Throws if the schema cannot be compiled. */
  compile(schema: Schema, allErrors: boolean, exact = false): ValidateFunction {
    const text = toJson(schema);
    const key = `${allErrors}${exact}${text}`;
    let validate = this.#compiled.get(key);
    if (!validate) {
      // Asking whether each field is the record's own is slow, and matters only for names such as "constructor".
      const ownProperties = inheritedName.test(text) || inheritedName.test(this.#text);
      // An `$id` is global to a compiler, so a schema that has one gets its own.
      const shared = !text.includes('"$id"');
      const options = `${allErrors} ${ownProperties} ${exact}`;
      const ajv = (shared && this.#compilers.get(options)) || this.#compiler(allErrors, ownProperties, exact);
      if (shared) this.#compilers.set(options, ajv);
      validate = ajv.compile(forAjv(exact ? schema : JSON.parse(text)));
      this.#compiled.set(key, validate);
    }
    return validate;
  }

  #compiler(allErrors: boolean, ownProperties: boolean, exact: boolean): Ajv2020 {
    const library: typeof import('ajv/dist/2020.js') = require('ajv/dist/2020.js');
    const ajv = new library.Ajv2020({
      allErrors,
      ownProperties,
      passContext: exact,
      strict: false,
      meta: false,
      validateSchema: false,
      validateFormats: false,
      logger: false,
      code: { regExp: Object.assign(pattern, { code: 'pattern' }) },
    });
    replaceComparisons(ajv, exact);
    const definitions: Record<string, Schema> = exact ? this.definitions : JSON.parse(this.#text);
    for (const [name, definition] of Object.entries(definitions)) ajv.addSchema(forAjv(definition), name);
    return ajv;
  }
}

/** The same schema, without two forms that Ajv cannot compile: `$ref` beside `$id`, and an empty `enum`. */
function forAjv(schema: Schema): Schema {
  if (!isRow(schema)) return schema;
  const inner = (value: Value): Value =>
    Array.isArray(value) ? value.map(inner) : isRow(value) ? forAjv(value) : value;
  const entries = Object.entries(schema).map(([keyword, value]): [string, Value] => {
    if (/^(?:const|enum|default|examples?)$/.test(keyword)) return [keyword, value];
    const isByName =
      /^(?:properties|patternProperties|dependentSchemas|\$defs|definitions)$/.test(keyword) && isRow(value);
    return [
      keyword,
      isByName ? Object.fromEntries(Object.entries(value).map(([name, one]) => [name, inner(one)])) : inner(value),
    ];
  });
  const copy = Object.fromEntries(entries);
  const more: Value[] = [];
  if (copy.$id !== undefined && copy.$ref !== undefined) {
    more.push({ $ref: copy.$ref });
    delete copy.$ref;
  }
  if (Array.isArray(copy.enum) && copy.enum.length === 0) {
    more.push(false);
    delete copy.enum;
  }
  return more.length > 0 ? { ...copy, allOf: [copy.allOf ?? [], more].flat() } : copy;
}

/** Matches in linear time, unless the pattern needs backtracking, as a look-ahead does. Ajv keys them by their text. */
function pattern(source: string, flags: string): { test(text: string): boolean; toString(): string } {
  try {
    const linear = compilePattern(source);
    return { test: (text) => linear.test(text), toString: () => source };
  } catch {
    return new RegExp(source, flags);
  }
}

function hasBigInt(value: Value | undefined): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  if (Array.isArray(value)) return value.some(hasBigInt);
  for (const name in value) {
    const inner = value[name];
    if (typeof inner === 'object' ? hasBigInt(inner) : typeof inner === 'bigint') return true;
  }
  return false;
}

function remaining(value: Value, budget: number): number {
  let left = budget - 1;
  if (typeof value !== 'object' || value === null) return left;
  for (const inner of Array.isArray(value) ? value : Object.values(value)) {
    if (left <= 0) break;
    left = remaining(inner, left);
  }
  return left;
}

function fieldError(
  { instancePath, keyword, params, message = 'is not valid', propertyName }: ErrorObject,
  root: string,
) {
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  const named = params.missingProperty ?? extra ?? propertyName;
  let field = root;
  for (const part of pointerParts(instancePath)) field += /^\d+$/.test(part) ? `[${part}]` : `.${part}`;
  if (named !== undefined) field += `.${named}`;
  field = field.replace(/^\./, '');
  if (keyword === 'required') return { field, message: 'is required' };
  if (extra !== undefined || keyword === 'false schema') return { field, message: 'is not allowed' };
  if (keyword === 'enum') return { field, message: `must be one of ${params.allowedValues.map(toJson).join(', ')}` };
  if (keyword === 'const') return { field, message: `must be ${toJson(params.allowedValue)}` };
  return { field, message: message.replace('must NOT', 'must not') };
}

/** "body.code is required; body.price must be number" */
export function describeErrors(errors: readonly FieldError[]): string {
  const shown = errors.slice(0, 5).map(({ field, message }) => `${field || 'the record'} ${message}`);
  return shown.join('; ') + (errors.length > 5 ? `; and ${errors.length - 5} more` : '');
}

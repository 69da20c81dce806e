import * as z from 'zod';
import { headerName } from '../pipeline/response.ts';
import { readSchema, verifyReferences } from '../pipeline/schemas.ts';
import type { Cursor } from '../source/cursor.ts';
import { readSpec } from '../source/spec.ts';
import { suggest } from '../source/suggest.ts';
import type { FieldError } from '../values/data-error.ts';
import { describeErrors, type SchemaSet, type Validator } from '../values/schema.ts';
import { isRow, type Row, setField, type Value } from '../values/value.ts';
import type { Call } from './call.ts';
import { type FromText, fromText } from './from-text.ts';
import { badFields } from './problem-document.ts';
import type { Route } from './route.ts';
import { inputKeys } from './spec.ts';

export type Location = 'path' | 'query' | 'headers';

/** A declared path, query or header parameter. */
export interface Input {
  in: Location;
  /** As declared. A header is read in lower case. */
  name: string;
  required: boolean;
  explode: boolean;
  /** With its `description` and `default`. */
  schema: Row;
  at: Cursor;
}

export type InputValues = Record<Location, Row>;

const ownKeys = z.object(inputKeys);
const TEXT = { type: 'string' };

export function declareInputs(route: Route, at: Cursor, schemas: SchemaSet): Input[] {
  for (const [name, entry] of at.at('path').entries()) {
    if (!route.names.includes(name)) entry.error(`the path has no {${name}}${suggest(name, route.names)}`, 'key');
  }
  for (const [name, entry] of at.at('headers').entries()) {
    if (!headerName.test(name)) entry.error(`"${name}" is not a header's name`, 'key');
    if (name.toLowerCase() === 'authorization')
      entry.error('the server reads this header itself; say who may call under "security"', 'key');
  }
  const declare = (location: Location) => (name: string) =>
    declareInput(location, name, at.at(location, name), schemas);
  return [
    ...route.names.map(declare('path')),
    ...at.at('query').keys().map(declare('query')),
    ...at.at('headers').keys().map(declare('headers')),
  ];
}

function declareInput(location: Location, name: string, at: Cursor, schemas: SchemaSet): Input {
  const input = { in: location, name, required: location === 'path', explode: location === 'query', schema: TEXT, at };
  if (at.value === undefined || at.value === null) return input;
  if (!isRow(at.value)) return at.error(`${name}: expected a schema, such as { type: string }`) ?? input;

  // An object's own `required` is a list.
  const { required, explode, ...rest } = at.value;
  const written = at.holding(Array.isArray(required) ? { ...rest, required } : rest);
  const own =
    readSpec(ownKeys, at.holding({ required: Array.isArray(required) ? undefined : required, explode })) ?? {};
  const schema = readSchema(written, Object.keys(schemas.definitions));
  if (!isRow(schema)) return input;
  verifyReferences(written, schema, schemas);
  if (location === 'path' && own.required === false) at.at('required').error('a path parameter is always required');
  const errors = schema.default === undefined || schema.default === null ? undefined : checkDefault(schema, schemas);
  if (errors) at.at('default').error(describeErrors(errors));
  return {
    ...input,
    schema,
    required: input.required || own.required === true,
    explode: input.explode && own.explode !== false,
  };
}

const annotations = ['type', 'title', 'description', 'default', 'example', 'examples', 'format', 'deprecated'];

/** Most schemas only name a type, which converting the text has proved, so they never load the validator. */
function validatorOf(schema: Row, schemas: SchemaSet): Validator | undefined {
  return Object.keys(schema).every((key) => annotations.includes(key)) ? undefined : schemas.validator(schema);
}

function checkDefault(schema: Row, schemas: SchemaSet): FieldError[] | undefined {
  const { default: value = null, type = 'string' } = schema;
  const isOfType = type === (Number.isInteger(value) && type === 'integer' ? 'integer' : typeof value);
  try {
    return (isOfType ? validatorOf(schema, schemas) : schemas.validator(schema))?.(value, 'default');
  } catch {
    // The schema's own fault has been reported.
    return undefined;
  }
}

interface Reader extends Input, FromText {
  key: string;
  field: string;
  validate: Validator | undefined;
}

const NO_VALUES: InputValues = { path: {}, query: {}, headers: {} };

/** Gives the typed values of a request's declared parameters, or throws a 400 that names every bad one. */
export function inputsReader(
  inputs: readonly Input[],
  schemas: SchemaSet,
): (call: Call, path: readonly string[]) => InputValues {
  if (inputs.length === 0) return () => NO_VALUES;
  const readers = inputs.map((input): Reader => {
    const key = input.in === 'headers' ? input.name.toLowerCase() : input.name;
    const validate = validatorOf(input.schema, schemas);
    return { key, field: `${input.in}.${key}`, validate, ...input, ...fromText(input.schema, schemas) };
  });

  return (call, path) => {
    const values: InputValues = { path: {}, query: {}, headers: {} };
    const errors: FieldError[] = [];
    let query: URLSearchParams | undefined;
    // Path parameters come first, in the order of `path`.
    for (const [index, reader] of readers.entries()) {
      let texts: string[];
      if (reader.in === 'query') {
        query ??= new URLSearchParams(call.search);
        texts = query.getAll(reader.key);
      } else {
        const text = reader.in === 'path' ? path[index] : call.header(reader.key);
        texts = text === undefined ? [] : [text];
      }
      setField(values[reader.in], reader.key, read(reader, texts, errors));
    }
    if (errors.length > 0) throw badFields(errors);
    return values;
  };
}

/** Only in a header is the space around a comma no part of an item. */
function splitList(text: string, location: Location): string[] {
  const items = text === '' ? [] : text.split(',');
  return location === 'headers' ? items.map((item) => item.trim()) : items;
}

function read(reader: Reader, given: string[], errors: FieldError[]): Value {
  const bad = (message: string) => {
    errors.push({ field: reader.field, message });
    return null;
  };
  if (given.length === 0) return reader.required ? bad('is required') : (reader.schema.default ?? null);
  if (given.length > 1 && !reader.isList) return bad('must be given once');
  let texts = reader.isList && !reader.explode ? given.flatMap((text) => splitList(text, reader.in)) : given;
  try {
    if (reader.in === 'path') texts = texts.map(decodeURIComponent);
  } catch {
    return bad('has a malformed percent-encoding');
  }
  const value = reader.convert(texts);
  if (value === undefined) return bad(`must be ${reader.expected}`);
  errors.push(...(reader.validate?.(value, reader.field) ?? []));
  return value;
}

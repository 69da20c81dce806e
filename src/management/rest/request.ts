import * as z from 'zod';
import { bodyReader } from '../../apis/body.ts';
import type { Call } from '../../apis/call.ts';
import { type FromText, fromText } from '../../apis/from-text.ts';
import { badFields } from '../../apis/problem-document.ts';
import { parseRoute, type Route } from '../../apis/route.ts';
import { bodySpec } from '../../apis/spec.ts';
import { andThen, type Maybe } from '../../pipeline/flow.ts';
import type { Services } from '../../pipeline/services.ts';
import { Cursor } from '../../source/cursor.ts';
import { fileProblem } from '../../source/problem.ts';
import type { FieldError } from '../../values/data-error.ts';
import { SchemaSet } from '../../values/schema.ts';
import type { Row } from '../../values/value.ts';

const noSchemas = SchemaSet.of({});

export function routeOf(key: string): Route {
  const route = parseRoute(key, new Cursor({ locate: () => fileProblem('', '') }, key, []));
  if (!route) throw new Error(`"${key}" is not a method and a path`);
  return route;
}

export function jsonSchema(schema: z.core.$ZodType, io: 'input' | 'output'): Row {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  // A JSON Schema is JSON.
  return rest as Row;
}

const kinds: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};

/** Words that follow a field's name, as those of the APIs do. */
const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_type') return `must be ${kinds[issue.expected] ?? 'an object'}`;
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_small') return `must be at least ${issue.minimum}`;
  return issue.code === 'too_big' ? `must be at most ${issue.maximum}` : 'is not valid';
};

function parse<Parsed>(schema: z.ZodType<Parsed>, value: unknown): Parsed {
  const { success, data } = schema.safeParse(value);
  if (success) return data;
  const issues = schema.safeParse(value, { error: wording }).error?.issues ?? [];
  const fieldAt = (path: PropertyKey[]) => path.join('.').replace(/\.\d+$/, '') || 'body';
  throw badFields(issues.map(({ path, message }) => ({ field: fieldAt(path), message })));
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Reads the path's parameters and the query. As FME's clients need, an unknown or empty one is passed over. */
export function inputReader<Shape extends z.ZodRawShape>(input: z.ZodObject<Shape>, pathNames: readonly string[]) {
  let fields: [string, FromText][] | undefined;
  return (values: readonly string[], search: string) => {
    fields ??= Object.entries(input.shape).map(([name, field]) => [
      name,
      fromText(jsonSchema(field, 'input'), noSchemas),
    ]);
    const query = search === '' ? undefined : new URLSearchParams(search);
    const given: Row = {};
    const errors: FieldError[] = [];
    for (const [field, { isList, expected, convert }] of fields) {
      const inPath = values[pathNames.indexOf(field)];
      const texts = inPath === undefined ? (query?.getAll(field).filter(Boolean) ?? []) : [decoded(inPath)];
      if (texts.length === 0) continue;
      const value = convert(isList ? texts.flatMap((text) => text.split(',')) : texts);
      if (!isList && texts.length > 1) errors.push({ field, message: 'must be given once' });
      else if (value === undefined) errors.push({ field, message: `must be ${expected}` });
      else given[field] = value;
    }
    if (errors.length > 0) throw badFields(errors);
    return parse(input, given);
  };
}

const anyJson = { ...bodySpec.parse({ required: false }), schema: undefined };
const readJson = bodyReader(anyJson, noSchemas, { fileParameters: undefined, whole: true });

/** A body that is left out counts as an empty object. */
export function bodyOf<Body>(schema: z.ZodType<Body>): (call: Call, services: Services) => Maybe<Body> {
  return (call, services) => andThen(readJson(call, services), ({ value }) => parse(schema, value ?? {}));
}

/** Aborts if the caller leaves before its answer. */
export function whileCallerWaits(call: Call): AbortSignal {
  const controller = new AbortController();
  call.onGone(() => controller.abort());
  return controller.signal;
}

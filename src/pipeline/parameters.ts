import * as z from 'zod';
import type { Compiled, Names } from '../expression/scope.ts';
import { compileTemplate } from '../expression/template.ts';
import type { Cursor } from '../source/cursor.ts';
import { suggest } from '../source/suggest.ts';
import { isEqual } from '../values/compare.ts';
import { conversions, valueTypes } from '../values/convert.ts';
import { DataError, type FieldError } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';
import { isNumeric } from '../values/number.ts';
import { describeErrors } from '../values/schema.ts';
import { getField, type Row, setField, type Value } from '../values/value.ts';
import { anyValue, bound } from './specs.ts';

export const parameterSpec = z.strictObject({
  type: z
    .enum([...valueTypes, 'file', 'connection'])
    .default('string')
    .describe(
      'Text is converted to this type. A `file` is a path such as `data/orders.csv`; a `connection` is the name of one.',
    ),
  prompt: z.string().optional().describe('What to ask a person for.'),
  description: z.string().optional().describe('What the parameter means.'),
  default: anyValue.optional().describe('The value when none is given.'),
  required: z.boolean().optional().describe('True unless there is a `default`. An absent parameter is null.'),
  enum: z.array(anyValue).min(1).optional().describe('The only values allowed.'),
  minimum: bound.optional().describe('The least number allowed.'),
  maximum: bound.optional().describe('The greatest number allowed.'),
});

export type Parameter = z.output<typeof parameterSpec>;

/** What a workspace takes. */
export interface Signature {
  name: string;
  parameters: ReadonlyMap<string, Parameter>;
}

export function isRequired(parameter: Parameter): boolean {
  return parameter.default === undefined && parameter.required !== false;
}

/** The value in the parameter's type, or what is wrong with it. */
export function fit(parameter: Parameter, given: Value): { value: Value } | { message: string } {
  const { convert, expected } =
    conversions[parameter.type === 'file' || parameter.type === 'connection' ? 'string' : parameter.type];
  const value = convert(given);
  if (value === undefined) return { message: `must be ${expected}` };
  const { enum: allowed, minimum, maximum } = parameter;
  if (allowed && !allowed.some((option) => isEqual(convert(option) ?? option, value))) {
    return { message: `must be one of ${allowed.map(toJson).join(', ')}` };
  }
  if (minimum !== undefined && isNumeric(value) && value < minimum) return { message: `must be at least ${minimum}` };
  if (maximum !== undefined && isNumeric(value) && value > maximum) return { message: `must be at most ${maximum}` };
  return { value };
}

/** Types the given values and fills in defaults. `label` says what the giver calls a parameter. */
export function bindParameters({ parameters }: Signature, given: Row, label: (name: string) => string): Row {
  const params: Row = {};
  let errors: FieldError[] | undefined;
  for (const [name, parameter] of parameters) {
    const value = getField(given, name) ?? parameter.default ?? null;
    const absent = isRequired(parameter) ? { message: 'is required' } : { value: null };
    const fitted = value === null ? absent : fit(parameter, value);
    if ('value' in fitted) setField(params, name, fitted.value ?? null);
    else errors = [...(errors ?? []), { field: label(name), message: fitted.message }];
  }
  if (errors) throw new DataError('invalid', describeErrors(errors), { status: 400, errors });
  return params;
}

/** Compiles a `with` map, and checks its names and its literal values against the workspace. */
export function compileArguments(at: Cursor, signature: Signature | undefined, names: Names): Map<string, Compiled> {
  const compiled = new Map<string, Compiled>();
  for (const [name, entry] of at.entries()) {
    const template = compileTemplate(entry, names);
    compiled.set(name, template);
    if (!signature) continue;
    const parameter = signature.parameters.get(name);
    if (!parameter) {
      entry.error(`${signature.name} has no parameter "${name}"${suggest(name, signature.parameters.keys())}`, 'key');
    } else if (template.constant) {
      const value = template.evaluate({ $clock: Date.now }, null);
      const fitted = value === null ? { value } : fit(parameter, value);
      if ('message' in fitted) entry.error(`${name} ${fitted.message}`);
    }
  }
  return compiled;
}

import * as z from 'zod';
import type { Compiled, Names } from '../expression/scope.ts';
import { compileTemplate } from '../expression/template.ts';
import type { Cursor } from '../source/cursor.ts';
import { invalid } from '../values/data-error.ts';
import { describeType, type Value } from '../values/value.ts';

// Pieces that the specs of steps, workspaces and APIs share.

/** YAML is read as JSON data, so whatever stands here is a `Value`. */
export const anyValue = z.unknown().refine((value) => value !== undefined, 'is missing') as z.ZodType<Value>;

export const bound = z.union([z.number(), z.bigint()]);

export const valueMap = z.record(z.string(), anyValue);

export const condition = z.union([z.string().min(1), z.boolean()]);

export const identifier = z
  .string()
  .regex(/^[A-Za-z_][\w-]*$/, 'a name starts with a letter, and holds only letters, digits, "_" and "-"');

export const fieldName = z
  .string()
  .min(1)
  .refine((name) => !name.includes('${{'), 'a field is named as it is, without ${{ }}');

/** One name, or a list of them. */
export const fieldNames = z.union([fieldName, z.array(fieldName).min(1)]).transform((names) => [names].flat());

/** The entries of a map of field names. A spec's own result lacks a field that is named `__proto__`. */
export function fieldPairs(at: Cursor): [string, string][] {
  return at.entries().map(([name, { value }]) => [name, String(value)]);
}

const expression = z.string().regex(/^\s*\$\{\{[\s\S]*\}\}\s*$/, 'expected a number, or an expression in ${{ }}');

export const computedInteger = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  z.union([z.int().min(least).max(most), expression]);

/** Compiles what `computedInteger` takes. */
export function compileInteger(at: Cursor, names: Names, least: number, most = Infinity): Compiled<number> {
  const template = compileTemplate(at, names);
  const name = String(at.path.at(-1));
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  return {
    ...template,
    evaluate(scope, row) {
      const value = template.evaluate(scope, row);
      if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
      const found = typeof value === 'number' ? '' : `, but is ${describeType(value)}`;
      throw invalid(`${name} must be a whole number ${range}${found}`);
    },
  };
}

/** Options that may be written as just their main one: `read: data/a.csv` for `read: { path: data/a.csv }`. */
export function shortFor(at: Cursor, key: string): Cursor {
  return at.keys().length > 0 ? at.at(key) : at;
}

/** Whether an expression keeps or passes on all of `name`, and not only fields of it. */
export function usesWhole({ references }: Compiled<unknown>, name: string): boolean {
  return references.some((path) => path.length === 1 && path[0] === name);
}

export function uses({ references }: Compiled<unknown>, name: string): boolean {
  return references.some((path) => path[0] === name);
}

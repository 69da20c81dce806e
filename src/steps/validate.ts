import * as z from 'zod';
import { readSchema, schemaSpec, verifyReferences } from '../pipeline/schemas.ts';
import { shortFor } from '../pipeline/specs.ts';
import { asGiven, defineStep, type Linker, type Operator, type Output } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';
import { DataError, type FieldError } from '../values/data-error.ts';
import { describeErrors, SchemaSet, type Validator } from '../values/schema.ts';
import type { Row } from '../values/value.ts';

const LISTED = 1000;
const named = z.string().describe("An API's schema, as `<namespace>/<Name>`.");

export const validate = defineStep({
  name: 'validate',
  summary: 'Keeps the records that match a JSON Schema.',
  options: z.union([
    named,
    z.strictObject({
      schema: z.union([named, schemaSpec]).describe("A schema, or an API's as `<namespace>/<Name>`."),
      all: z
        .boolean()
        .optional()
        .describe('If any record is bad, passes none and fails with 422, listing the bad ones.'),
    }),
  ]),
  ports: { invalid: 'the records that do not, with `error`; if nothing reads it, one fails the run with 422' },
  example: {
    input: [{ code: 'A1' }, { code: 7 }],
    steps: `
- id: checked
  validate:
    schema: { properties: { code: { type: string } } }
- from: checked.invalid
  select: [code, error.message]`,
    output: [{ code: 7, error: { message: 'code must be string' } }],
  },
  link(options, linker) {
    const check = compileValidator(shortFor(linker.at, 'schema'), linker);
    if (!check) return undefined;
    if (typeof options !== 'string' && options.all) {
      return { gives: asGiven, effects: true, start: (_, out) => allOrNothing(check, out) };
    }
    return {
      gives: asGiven,
      start: (_, out) => ({
        each(row) {
          const errors = check(row, '');
          if (!errors) return out.send(row);
          out.reject(row, new DataError('invalid', describeErrors(errors), { status: 422, errors }), 'invalid');
        },
      }),
    };
  },
});

function compileValidator(at: Cursor, linker: Linker): Validator | undefined {
  if (typeof at.value !== 'string') {
    const schema = readSchema(at, []);
    if (schema === undefined) return undefined;
    verifyReferences(at, schema, SchemaSet.of({}));
    return SchemaSet.of({}).validator(schema);
  }
  const [namespace = '', name] = at.value.split('/');
  if (name === undefined) return at.error(`name the schema with its API's namespace: <namespace>/${namespace}`);
  const set = linker.schemas(at, namespace);
  const schema = set && readSchema(at.holding(name), Object.keys(set.definitions));
  return schema === undefined ? undefined : set?.validator(schema);
}

function allOrNothing(check: Validator, out: Output): Operator {
  const held: Row[] = [];
  const errors: FieldError[] = [];
  let count = 0;
  let bad = 0;
  return {
    each(row) {
      const found = check(row, `[${count++}]`);
      if (found) bad++;
      if (found && errors.length < LISTED) errors.push(...found);
      if (bad === 0) held.push(row);
    },
    end() {
      if (bad === 0) return out.sendAll(held);
      const message = `${bad} of ${count} records ${bad === 1 ? 'is' : 'are'} not valid: ${describeErrors(errors)}`;
      throw new DataError('invalid', message, { status: 422, errors });
    },
  };
}

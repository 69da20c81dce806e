import * as z from 'zod';
import { fieldNames } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';
import { type Key, keyOf } from '../values/compare.ts';
import { keyReader } from '../values/fields.ts';

const fields = fieldNames.describe('The fields that must differ. Default: the whole record.');

export const dedupe = defineStep({
  name: 'dedupe',
  summary: 'Keeps the first record of each key.',
  options: z.union([fields, z.strictObject({ fields: fields.optional() })]),
  ports: { duplicate: 'the later records of a key' },
  example: {
    input: [
      { code: 'A1', n: 1 },
      { code: 'A1', n: 2 },
    ],
    steps: '- dedupe: [code]',
    output: [{ code: 'A1', n: 1 }],
  },
  link(options) {
    const names = Array.isArray(options) ? options : options.fields;
    const readKey = names ? keyReader(names) : keyOf;
    return {
      gives: asGiven,
      start(_, out) {
        const seen = new Set<Key>();
        const duplicate = out.port('duplicate');
        return { each: (row) => (seen.size < seen.add(readKey(row)).size ? out.send(row) : duplicate.send(row)) };
      },
    };
  },
});

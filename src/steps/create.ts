import * as z from 'zod';
import { compileTemplate } from '../expression/template.ts';
import { toRecords } from '../pipeline/render.ts';
import { valueMap } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';

const record = z.union([
  valueMap,
  z.string().regex(/\$\{\{/, 'expected a record, or an expression that gives records'),
]);

export const create = defineStep({
  name: 'create',
  summary: 'Replaces each record with the records written here.',
  options: z.union([z.array(record), record]).describe('A list of records, one record, or an expression.'),
  example: {
    steps: `
- create:
    - { code: A1, price: 4 }
    - { code: B2, price: 9 }`,
    output: [
      { code: 'A1', price: 4 },
      { code: 'B2', price: 9 },
    ],
  },
  link(_, { at, rowNames }) {
    const { evaluate, constant } = compileTemplate(at, rowNames);
    return {
      gives: () => (constant ? 'tree' : 'shared'),
      start: ({ scope }, out) => ({
        each(row) {
          for (const made of toRecords(evaluate(scope, row) ?? [])) out.send(made);
        },
      }),
    };
  },
});

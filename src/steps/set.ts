import * as z from 'zod';
import { compileTemplate } from '../expression/template.ts';
import { anyValue, fieldName, usesWhole } from '../pipeline/specs.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { fieldWriter } from '../values/fields.ts';
import { copyRow } from '../values/value.ts';

export const set = defineStep({
  name: 'set',
  summary: 'Adds or replaces fields. Later fields see earlier ones.',
  options: z.record(fieldName, anyValue).describe('A value for each field.'),
  example: {
    input: [{ price: 4, quantity: 3 }],
    steps: `
- set:
    total: \${{ row.price * row.quantity }}
    note: \${{ row.total }} in all`,
    output: [{ price: 4, quantity: 3, total: 12, note: '12 in all' }],
  },
  link(_, { at, rowNames }) {
    const fields = at.entries().map(([name, entry]) => {
      const template = compileTemplate(entry, rowNames);
      // A value that may hold the record itself is given a copy, or the record would come to contain itself.
      return { evaluate: template.evaluate, write: fieldWriter(name), holdsRow: usesWhole(template, 'row') };
    });
    return {
      gives: ownRecord,
      start: ({ scope }, out) => ({
        each(given) {
          const row = out.owns === 'shared' ? copyRow(given) : given;
          for (const { evaluate, write, holdsRow } of fields)
            write(row, evaluate(scope, holdsRow ? copyRow(row) : row));
          out.send(row);
        },
      }),
    };
  },
});

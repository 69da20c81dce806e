import * as z from 'zod';
import { sendPaced } from '../pipeline/pace.ts';
import { compileInteger, computedInteger, fieldName, shortFor } from '../pipeline/specs.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { fieldWriter } from '../values/fields.ts';
import { copyRow } from '../values/value.ts';

const count = computedInteger(0).describe('How many copies.');

export const clone = defineStep({
  name: 'clone',
  summary: 'Replaces each record with a number of copies of it.',
  options: z.union([
    count,
    z.strictObject({ count, as: fieldName.optional().describe("The field for each copy's number, from 0.") }),
  ]),
  example: { steps: '- clone: { count: 3, as: page }', output: [{ page: 0 }, { page: 1 }, { page: 2 }] },
  link(options, { at, rowNames }) {
    const copies = compileInteger(shortFor(at, 'count'), rowNames, 0).evaluate;
    const number = typeof options === 'object' && options.as !== undefined ? fieldWriter(options.as) : undefined;
    return {
      gives: ownRecord,
      start: ({ scope, deadline }, out) => ({
        each: (row) =>
          sendPaced(out, deadline, copies(scope, row), (index) => {
            const copy = copyRow(row);
            number?.(copy, index);
            return copy;
          }),
      }),
    };
  },
});

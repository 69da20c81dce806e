import * as z from 'zod';
import { compileInteger, computedInteger, shortFor } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';

const count = computedInteger(0).describe('How many records to pass on.');

export const limit = defineStep({
  name: 'limit',
  summary: 'Passes on the first records. A file above it is read no further than needed.',
  options: z.union([
    count,
    z.strictObject({
      count: count.optional(),
      offset: computedInteger(0).optional().describe('How many to skip first.'),
    }),
  ]),
  example: { input: [{ n: 1 }, { n: 2 }, { n: 3 }], steps: '- limit: { count: 1, offset: 1 }', output: [{ n: 2 }] },
  link(options, { at, names }) {
    if (typeof options === 'object' && at.keys().length === 0)
      return at.error('limit needs a count, as in "limit: 10"');
    const [most, offset] = [shortFor(at, 'count'), at.at('offset')].map((option) =>
      option.value === undefined ? undefined : compileInteger(option, names, 0),
    );
    return {
      gives: asGiven,
      start({ scope }, out) {
        const from = offset?.evaluate(scope, null) ?? 0;
        const to = from + (most?.evaluate(scope, null) ?? Infinity);
        let seen = 0;
        return {
          batch(rows) {
            out.sendAll(rows.slice(Math.max(0, from - seen), to - seen));
            seen += rows.length;
            if (seen >= to) out.close();
          },
        };
      },
    };
  },
});

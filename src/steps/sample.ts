import * as z from 'zod';
import { compileInteger, computedInteger, shortFor } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';

const every = computedInteger(1).describe('Keeps one record in this many.');

export const sample = defineStep({
  name: 'sample',
  summary: 'Keeps the first record, and then one at each interval.',
  options: z.union([every, z.strictObject({ every })]),
  example: { input: [{ n: 1 }, { n: 2 }, { n: 3 }], steps: '- sample: { every: 2 }', output: [{ n: 1 }, { n: 3 }] },
  link(_, { at, names }) {
    const template = compileInteger(shortFor(at, 'every'), names, 1);
    return {
      gives: asGiven,
      start({ scope }, out) {
        const interval = template.evaluate(scope, null);
        let seen = 0;
        return {
          each(row) {
            if (seen++ % interval === 0) out.send(row);
          },
        };
      },
    };
  },
});

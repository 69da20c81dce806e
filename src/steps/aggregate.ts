import * as z from 'zod';
import { sendEach } from '../pipeline/pace.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { grouping, groupOptions } from './aggregates.ts';

export const aggregate = defineStep({
  name: 'aggregate',
  summary:
    'Gives one record for each group, in order of first appearance; without `by`, always one. ' +
    'Only `first`, `last` and `list` see nulls. `stddev` is that of a sample.',
  options: z.strictObject(groupOptions),
  example: {
    input: [
      { maker: 'acme', price: 4 },
      { maker: 'acme', price: 8 },
    ],
    steps: `
- aggregate:
    by: maker
    fields:
      items: { count: "*" }
      typical: { mean: price }`,
    output: [{ maker: 'acme', items: 2, typical: 6 }],
  },
  link(options, { at }) {
    for (const name of options.by ?? []) {
      if (Object.hasOwn(options.fields, name))
        at.at('fields', name).error(`"${name}" is under "by" too; choose another name`, 'key');
    }
    // The spec leaves this key out of its map without a word.
    if (at.at('fields').keys().includes('__proto__'))
      at.at('fields', '__proto__').error('a result cannot have this name here; rename it in a later step', 'key');
    const makeGroups = grouping(options);
    return {
      gives: ownRecord,
      start({ deadline }, out) {
        const groups = makeGroups();
        return { each: groups.add, end: () => sendEach(out, deadline, groups.results()[Symbol.iterator]()) };
      },
    };
  },
});

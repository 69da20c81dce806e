import * as z from 'zod';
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
    const makeGroups = grouping(options);
    return {
      gives: ownRecord,
      start(_, out) {
        const groups = makeGroups();
        return { each: groups.add, end: () => out.sendAll([...groups.results()]) };
      },
    };
  },
});

import { fieldNames } from '../pipeline/specs.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { fieldRemover } from '../values/fields.ts';

export const remove = defineStep({
  name: 'remove',
  summary: 'Drops these fields.',
  options: fieldNames.describe('The fields to drop.'),
  example: { input: [{ code: 'A1', cost: 3 }], steps: '- remove: [cost]', output: [{ code: 'A1' }] },
  link(names) {
    const without = fieldRemover(names);
    return { gives: ownRecord, start: (_, out) => ({ each: (row) => out.send(without(row)) }) };
  },
});

import { fieldNames } from '../pipeline/specs.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { fieldPicker } from '../values/fields.ts';

export const select = defineStep({
  name: 'select',
  summary: 'Keeps only these fields, in this order. A missing one is null.',
  options: fieldNames.describe('The fields to keep.'),
  example: {
    input: [{ code: 'A1', price: 4, cost: 3 }],
    steps: '- select: [code, price]',
    output: [{ code: 'A1', price: 4 }],
  },
  link(names) {
    const pick = fieldPicker(names);
    return { gives: ownRecord, start: (_, out) => ({ each: (row) => out.send(pick(row, {})) }) };
  },
});

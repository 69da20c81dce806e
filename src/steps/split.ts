import * as z from 'zod';
import { sendPaced } from '../pipeline/pace.ts';
import { fieldName, fieldNames } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';
import { suggest } from '../source/suggest.ts';
import { isEqual } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fieldPicker, fieldReader, fieldRemover } from '../values/fields.ts';
import { describeType, getField, isRow, mergeRows, type Row, type Value } from '../values/value.ts';

const field = fieldName.describe('The field that holds the list.');

export const split = defineStep({
  name: 'split',
  summary: 'Makes a record of each element of a list. A record without the list is rejected.',
  options: z.union([
    field,
    z.strictObject({
      field,
      keep: z
        .union([z.boolean(), z.literal('all').transform(() => true), fieldNames])
        .optional()
        .describe("The outer record's fields to copy into each element, or `all`."),
      as: fieldName.optional().describe('Puts the element in this field. Default: `value`, unless it is an object.'),
    }),
  ]),
  example: {
    input: [{ order: 7, lines: [{ code: 'A1' }, { code: 'B2' }] }],
    steps: '- split: { field: lines, keep: [order] }',
    output: [
      { order: 7, code: 'A1' },
      { order: 7, code: 'B2' },
    ],
  },
  link(written) {
    const { field: name, keep = false, as } = typeof written === 'string' ? { field: written } : written;
    const read = fieldReader(name);
    const pick = Array.isArray(keep) && fieldPicker(keep);
    const keptOf = pick ? (row: Row) => pick(row, {}) : keep ? fieldRemover([name]) : undefined;
    const toRecord = (item: Value): Row => (as === undefined && isRow(item) ? item : { [as ?? 'value']: item });

    /** Checked before any element is sent, so that a record is split whole or rejected whole. */
    function refuseClashes(kept: Row, list: readonly Value[]): void {
      for (const key in kept) {
        const clashes = (record: Row) =>
          Object.hasOwn(record, key) && !isEqual(getField(kept, key), getField(record, key));
        if (list.some((item) => clashes(toRecord(item))))
          throw invalid(`an element of ${name} has its own "${key}"; rename the outer field first, or use "as"`);
      }
    }

    return {
      gives: (owns) => (keep ? 'record' : owns === 'tree' ? 'tree' : 'shared'),
      start: ({ deadline }, out) => ({
        each(row) {
          const list = read(row);
          if (list === undefined) throw invalid(`the record has no field "${name}"${suggest(name, Object.keys(row))}`);
          if (!Array.isArray(list)) throw invalid(`${name} is ${describeType(list)}, not a list`);
          const kept = keptOf?.(row);
          if (kept && pick) refuseClashes(kept, list);
          return sendPaced(out, deadline, list.length, (index) => {
            const record = toRecord(list[index] ?? null);
            return kept ? mergeRows(kept, record) : record;
          });
        },
        locate(record, batch) {
          const indexes = batch.map(read).map((list) => (Array.isArray(list) ? list.indexOf(record) : -1));
          const index = indexes.find((found) => found >= 0);
          return index === undefined ? undefined : `${name}[${index}]`;
        },
      }),
    };
  },
});

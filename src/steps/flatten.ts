import * as z from 'zod';
import { fieldNames } from '../pipeline/specs.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';
import { isRow, type Row, setField, type Value } from '../values/value.ts';

const fields = fieldNames.describe('The top-level fields to flatten. Default: all.');

export const flatten = defineStep({
  name: 'flatten',
  summary: 'Turns nested fields into flat ones: `address: { city }` becomes `address.city`.',
  options: z.union([
    z.strictObject({
      fields: fields.optional(),
      separator: z.string().default('.').describe('What joins the names.'),
      lists: z.boolean().default(false).describe('Flattens lists too, by their indexes.'),
    }),
    fields,
  ]),
  example: {
    input: [{ code: 'A1', size: { width: 2, height: 3 } }],
    steps: '- flatten: { separator: _ }',
    output: [{ code: 'A1', size_width: 2, size_height: 3 }],
  },
  link(written) {
    const {
      fields: only,
      separator,
      lists,
    } = Array.isArray(written) ? { fields: written, separator: '.', lists: false } : written;

    function put(flat: Row, name: string, value: Value, opens: boolean): void {
      const inner = opens && (isRow(value) || (lists && Array.isArray(value))) ? Object.entries(value) : [];
      for (const [key, item] of inner) put(flat, name + separator + key, item, true);
      if (inner.length > 0) return;
      if (Object.hasOwn(flat, name))
        throw new DataError('conflict', `two fields flatten to "${name}"; choose another separator`);
      setField(flat, name, value);
    }

    return {
      gives: ownRecord,
      start: (_, out) => ({
        each(row) {
          const flat: Row = {};
          for (const name in row) put(flat, name, row[name] ?? null, only?.includes(name) ?? true);
          out.send(flat);
        },
      }),
    };
  },
});

import * as z from 'zod';
import { compileTemplate } from '../expression/template.ts';
import { andThen } from '../pipeline/flow.ts';
import { sendPaced } from '../pipeline/pace.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';
import { compare } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fieldReader } from '../values/fields.ts';
import { describeType, type Row, type Value } from '../values/value.ts';
import { sortIndexes } from './sort-indexes.ts';

const key = z.string().min(1);

function sortKeys(written: Value) {
  return [written].flat().flatMap((name) => {
    if (name === null) return [];
    if (typeof name !== 'string') throw invalid(`sort takes names of fields, not ${describeType(name)}`);
    const field = name.replace(/^-/, '');
    return { field, read: fieldReader(field), sign: field === name ? 1 : -1 };
  });
}

export const sort = defineStep({
  name: 'sort',
  summary: 'Orders the records, keeping equal ones as they came. Nulls go last. Text orders by character code.',
  options: z.union([key, z.array(key).min(1)]).describe('The fields to order by; `-` before one reverses it.'),
  example: {
    input: [{ price: 4 }, { price: 9 }],
    steps: '- sort: [-price]',
    output: [{ price: 9 }, { price: 4 }],
  },
  link(options, { at, names }) {
    const template = compileTemplate(at, names);
    const fixed = template.constant ? sortKeys(options) : undefined;
    return {
      gives: asGiven,
      start({ scope, deadline }, out) {
        const keys = fixed ?? sortKeys(template.evaluate(scope, null));
        const columns = keys.map((part): typeof part & { values: Value[]; sample: Value } => ({
          values: [],
          sample: null,
          ...part,
        }));
        const rows: Row[] = [];

        function order(a: number, b: number): number {
          for (const { values, sign } of columns) {
            const left = values[a] ?? null;
            const right = values[b] ?? null;
            if (left === right) continue;
            if (left === null || right === null) return left === null ? 1 : -1;
            if (left < right) return -sign;
            if (left > right) return sign;
          }
          return 0;
        }

        return {
          each(row) {
            for (const { field, read, sample } of columns) {
              const value = read(row) ?? null;
              if (value === null || compare(value, sample ?? value) !== undefined) continue;
              const earlier =
                sample === null ? 'has no order' : `has no order with ${describeType(sample)} in earlier records`;
              throw invalid(`${field} is ${describeType(value)}, which ${earlier}`);
            }
            for (const column of columns) {
              const value = column.read(row) ?? null;
              column.values.push(value);
              column.sample ??= value;
            }
            rows.push(row);
          },
          end: () =>
            andThen(sortIndexes(rows.length, order, deadline), (indexes) =>
              // Each index is one of `rows`.
              sendPaced(out, deadline, rows.length, (place) => rows[indexes[place] ?? 0] as Row),
            ),
        };
      },
    };
  },
});

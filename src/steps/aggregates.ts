import * as z from 'zod';
import { fieldName, fieldNames } from '../pipeline/specs.ts';
import type { Key } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fieldPicker, fieldReader, keyReader, ownFieldWriter } from '../values/fields.ts';
import type { Row } from '../values/value.ts';
import { type Fold, folds } from './folds.ts';

const foldNames = Object.keys(folds);

const foldSpec = z
  .strictObject(
    Object.fromEntries(
      Object.entries(folds).map(([name, { summary }]) => [name, fieldName.optional().describe(summary)]),
    ),
  )
  .refine((fold) => Object.keys(fold).length === 1, {
    message: `expected exactly one of ${foldNames.join(', ')}`,
    when: ({ issues }) => issues.length === 0,
  });

export const groupOptions = {
  by: fieldNames.optional().describe('The fields whose values make a group.'),
  fields: z
    .record(fieldName, foldSpec)
    .default({})
    .describe(`Each result, as \`name: { function: field }\`: ${foldNames.join(', ')}. \`"*"\` is the whole record.`),
};

export interface Groups {
  /** Throws, and changes nothing, if a value is of the wrong type. */
  add(row: Row): void;
  results(): Iterable<Row>;
}

/** Gives the maker of empty groups. Without `by` there is always one group. */
export function grouping({ by, fields }: z.output<z.ZodObject<typeof groupOptions>>): () => Groups {
  const groupKey = by ? keyReader(by) : () => null;
  const pick = fieldPicker(by ?? []);
  const outputs = Object.entries(fields).flatMap(([name, fold]) =>
    Object.entries<{ make(): Fold }>(folds).flatMap(([kind, { make }]) => {
      const field = fold[kind];
      if (field === undefined) return [];
      return { field, make, read: field === '*' ? (row: Row) => row : fieldReader(field), write: ownFieldWriter(name) };
    }),
  );
  const startGroup = (row: Row) => ({
    head: pick(row, {}),
    parts: outputs.map((output) => ({ fold: output.make(), output })),
  });

  return () => {
    const groups = new Map<Key, ReturnType<typeof startGroup>>(by ? [] : [[null, startGroup({})]]);
    return {
      add(row) {
        const key = groupKey(row);
        const known = groups.get(key);
        const group = known ?? startGroup(row);
        for (const { fold, output } of group.parts) {
          const reason = fold.refuses?.(output.read(row) ?? null);
          if (reason) throw invalid(`${output.field} ${reason}`);
        }
        for (const { fold, output } of group.parts) fold.add(output.read(row) ?? null);
        if (!known) groups.set(key, group);
      },
      *results() {
        for (const { head, parts } of groups.values()) {
          for (const { fold, output } of parts) output.write(head, fold.result());
          yield head;
        }
      },
    };
  };
}

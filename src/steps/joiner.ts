import * as z from 'zod';
import { fieldName, fieldNames } from '../pipeline/specs.ts';
import type { Output, Ownership } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';
import { fieldPicker, fieldWriter } from '../values/fields.ts';
import { copyRow, type Row, setField } from '../values/value.ts';

/** What a join does with the matches of a record. */
export const joinerOptions = {
  fields: fieldNames.optional().describe('The fields to take from a match. Default: all that the record lacks.'),
  into: fieldName.optional().describe('Puts the list of matches in this field, instead of one record for each match.'),
  keep: z.enum(['matched', 'all']).default('matched').describe('`all` passes on records without a match too.'),
  expect: z.literal('one').optional().describe('Rejects a record with no match (`notFound`) or several (`conflict`).'),
};

const NO_MATCH: readonly Row[] = [{}];

/** For `Plan.gives`: what is taken from a match stays shared with the other side. */
export const joinedOwnership = (owns: Ownership): Ownership => (owns === 'shared' ? 'shared' : 'record');

/** `key` says, for messages, what the records were matched by. */
export function makeJoiner({ fields, into, keep, expect }: z.output<z.ZodObject<typeof joinerOptions>>, key: string) {
  const take = fields ? fieldPicker(fields) : takeMissing;
  const writeList = into === undefined ? undefined : fieldWriter(into);

  return (out: Output) => {
    const unmatched = out.port('unmatched');
    return (row: Row, matches: readonly Row[]): void => {
      if (expect && matches.length > 1)
        throw new DataError('conflict', `${matches.length} records match ${key}, not one`);
      if (matches.length === 0) {
        if (expect && keep !== 'all') throw new DataError('notFound', `no record matches ${key}`);
        unmatched.send(row);
        if (keep !== 'all') return;
      }
      const inPlace = out.owns !== 'shared' && matches.length === 1;
      if (writeList) {
        const joined = inPlace ? row : copyRow(row);
        writeList(joined, fields ? matches.map((match) => take(match, {})) : [...matches]);
        out.send(joined);
      } else {
        for (const match of matches.length > 0 ? matches : NO_MATCH)
          out.send(take(match, inPlace ? row : copyRow(row)));
      }
    };
  };
}

function takeMissing(from: Row, to: Row): Row {
  for (const name in from) if (!Object.hasOwn(to, name)) setField(to, name, from[name] ?? null);
  return to;
}

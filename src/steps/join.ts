import * as z from 'zod';
import { readOptions } from '../formats/options.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { formatOfFile } from '../pipeline/records.ts';
import { fieldName, fieldNames, fieldPairs, uses } from '../pipeline/specs.ts';
import { defineStep, type Operator, type Output } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';
import { fieldPicker, fieldWriter } from '../values/fields.ts';
import { copyRow, type Row, setField } from '../values/value.ts';
import { compileFilePath, formatOption } from './file-path.ts';
import { fileIndexes, type JoinIndex, joinIndexes } from './join-index.ts';

const spec = z.strictObject({
  file: z.string().min(1).optional().describe('The file to look in. It is indexed once, and again when it changes.'),
  with: z.string().min(1).optional().describe('Instead of `file`: the step, or `<id>.<port>`, to look in.'),
  on: z
    .union([z.record(fieldName, fieldName), fieldNames])
    .describe('Our field: their field, for each part of the key; or names that both sides use.'),
  fields: fieldNames.optional().describe('The fields to take from a match. Default: all that the record lacks.'),
  into: fieldName.optional().describe('Puts the list of matches in this field, instead of one record for each match.'),
  keep: z.enum(['matched', 'all']).default('matched').describe('`all` passes on records without a match too.'),
  expect: z.literal('one').optional().describe('Rejects a record with no match (`notFound`) or several (`conflict`).'),
  format: formatOption,
  ...readOptions,
});

type Options = z.output<typeof spec>;

const NO_MATCH: readonly Row[] = [{}];

export const join = defineStep({
  name: 'join',
  summary: 'Adds fields from the records of a file, or of another step, that have the same key.',
  options: spec,
  ports: { unmatched: 'the records without a match' },
  example: {
    files: { 'resources/makers.csv': 'name,country\nacme,NZ\n' },
    input: [{ code: 'A1', maker: 'acme' }],
    steps: `
- join:
    file: resources/makers.csv
    on: { maker: name }
    fields: [country]`,
    output: [{ code: 'A1', maker: 'acme', country: 'NZ' }],
  },
  link(options, linker) {
    const { at } = linker;
    const on = Array.isArray(options.on)
      ? options.on.map((name): [string, string] => [name, name])
      : fieldPairs(at.at('on'));
    if (on.length === 0) return at.at('on').error('on: name at least one field');
    if ((options.file === undefined) === (options.with === undefined))
      return at.error('join takes either "file" or "with"');
    const makeIndex = joinIndexes(on, options.fields ?? []);
    const joiner = makeJoiner(options, on.map(([ours]) => ours).join(', '));
    const gives = (owns: string) => (owns === 'shared' ? 'shared' : 'record');

    if (options.with !== undefined) {
      const source = `step "${options.with}"`;
      return {
        side: at.at('with'),
        gives,
        start(_, out): Operator {
          const index = makeIndex(source);
          const send = joiner(out);
          return {
            side: index.add,
            each(row) {
              index.verify();
              send(row, index.matches(row));
            },
          };
        },
      };
    }

    const file = compileFilePath(at.at('file'), linker, 'read');
    const byRecord = uses(file, 'row');
    // Naming a table's columns lets the reader find them under a title, or in another case.
    const named = Object.fromEntries(
      [...on.map(([, theirs]) => theirs), ...(options.fields ?? [])].map((name) => [name, 'string' as const]),
    );
    const indexOf = fileIndexes(makeIndex, (path) =>
      formatOfFile(path, options.format).takes?.read.includes('header')
        ? { ...options, columns: { ...named, ...options.columns } }
        : options,
    );
    return {
      gives,
      start({ scope, services }, out) {
        const send = joiner(out);
        // A run keeps each index that it has used: it sees one version of a file, and looks at the disk once for it.
        const byPath = byRecord ? new Map<string, Maybe<JoinIndex>>() : undefined;
        let path = '';
        let current: Maybe<JoinIndex> | undefined;
        return {
          each(row) {
            if (byPath || !current) {
              path = file.evaluate(scope, row);
              current = byPath?.get(path) ?? indexOf(services, path);
              byPath?.set(path, current);
            }
            if (!(current instanceof Promise)) return send(row, current.matches(row));
            return current.then((index) => {
              current = index;
              byPath?.set(path, index);
              send(row, index.matches(row));
            });
          },
        };
      },
    };
  },
});

function makeJoiner({ fields, into, keep, expect }: Options, key: string) {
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

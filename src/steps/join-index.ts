import * as z from 'zod';
import { fieldName, fieldNames, fieldPairs } from '../pipeline/specs.ts';
import type { Cursor } from '../source/cursor.ts';
import { suggest } from '../source/suggest.ts';
import type { Key } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fieldReader, keyReader } from '../values/fields.ts';
import { describeType, type Row } from '../values/value.ts';
import type { Index } from './file-indexes.ts';

const NONE: readonly Row[] = [];

export const keyOption = z.union([z.record(fieldName, fieldName), fieldNames]);

export type KeyPairs = readonly [ours: string, theirs: string][];

/** `at` is the option itself. */
export function linkKey(on: z.output<typeof keyOption>, at: Cursor): KeyPairs | undefined {
  const pairs = Array.isArray(on) ? on.map((name): [string, string] => [name, name]) : fieldPairs(at);
  return pairs.length > 0 ? pairs : at.error('on: name at least one field');
}

/** The other side of a join, by key. */
interface JoinIndex extends Index {
  /** Throws if the record's key could never match, being of another type. A null key matches nothing. */
  matches(row: Row): readonly Row[];
}

/** Gives the maker of empty indexes for one join. */
export function joinIndexes(on: KeyPairs, fields: readonly string[]) {
  const pairs = on.map(([ours, theirs]) => ({
    ours,
    theirs,
    readOurs: fieldReader(ours),
    readTheirs: fieldReader(theirs),
  }));
  const ourKey = keyReader(on.map(([ours]) => ours));
  const theirKey = keyReader(on.map(([, theirs]) => theirs));
  const named = [...on.map(([, theirs]) => theirs), ...fields].map((name) => ({ name, read: fieldReader(name) }));

  return (source: string): JoinIndex => {
    const byKey = new Map<Key, Row[]>();
    const keys = pairs.map((pair) => ({ ...pair, types: new Set<string>() }));
    let unseen = named;
    let first: Row | undefined;
    return {
      add(rows) {
        first ??= rows[0];
        unseen = unseen.filter(({ read }) => rows.every((row) => read(row) === undefined));
        for (const row of rows) {
          if (keys.some(({ readTheirs }) => (readTheirs(row) ?? null) === null)) continue;
          for (const { readTheirs, types } of keys) types.add(describeType(readTheirs(row)));
          const key = theirKey(row);
          if (!byKey.get(key)?.push(row)) byKey.set(key, [row]);
        }
      },
      verify() {
        const name = unseen[0]?.name;
        if (first && name !== undefined)
          throw invalid(`${source} has no field "${name}"${suggest(name, Object.keys(first))}`);
      },
      matches(row) {
        const found = byKey.get(ourKey(row));
        if (found) return found;
        for (const { ours, theirs, readOurs, types } of keys) {
          const type = describeType(readOurs(row));
          if (type === 'null' || types.size === 0 || types.has(type)) continue;
          throw invalid(
            `${ours} is ${type}, but ${theirs} in ${source} is ${[...types].join(' or ')}; ` +
              'type the column under "columns", or convert with number() or text()',
          );
        }
        return NONE;
      },
    };
  };
}

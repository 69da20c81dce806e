import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../formats/options.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { readRecords, wholeRecords } from '../pipeline/records.ts';
import type { Services } from '../pipeline/services.ts';
import { suggest } from '../source/suggest.ts';
import type { Key } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fieldReader, keyReader } from '../values/fields.ts';
import { describeType, type Row } from '../values/value.ts';

const NONE: readonly Row[] = [];

/** The other side of a join, by key. */
export interface JoinIndex {
  add(rows: readonly Row[]): void;
  /** Throws if a field that the join names is in none of the records. */
  verify(): void;
  /** Throws if the record's key could never match, being of another type. A null key matches nothing. */
  matches(row: Row): readonly Row[];
}

/** Gives the maker of empty indexes for one join. */
export function joinIndexes(on: readonly [ours: string, theirs: string][], fields: readonly string[]) {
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

/** Indexes each file once for all runs, and again when it changes. */
export function fileIndexes(makeIndex: (source: string) => JoinIndex, optionsFor: (path: string) => ReadOptions) {
  const cache = new LRUCache<string, { version: string; index: Maybe<JoinIndex> }>({ max: 8 });

  async function load(services: Services, path: string): Promise<JoinIndex> {
    const index = makeIndex(path);
    for await (const rows of wholeRecords(readRecords(services, path, optionsFor(path)))) index.add(rows);
    index.verify();
    return index;
  }

  return (services: Services, path: string): Maybe<JoinIndex> => {
    const version = services.files.version(path);
    const cached = cache.get(path);
    if (cached?.version === version) return cached.index;
    const loading = load(services, path);
    const entry: { version: string; index: Maybe<JoinIndex> } = { version, index: loading };
    cache.set(path, entry);
    loading.then(
      (index) => Object.assign(entry, { index }),
      () => cache.peek(path) === entry && cache.delete(path),
    );
    return loading;
  };
}

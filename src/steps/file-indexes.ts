import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../formats/options.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { readRecords, wholeRecords } from '../pipeline/records.ts';
import type { Services } from '../pipeline/services.ts';
import type { Row } from '../values/value.ts';

/** The records that a step looks in, arranged for its kind of search. */
export interface Index {
  add(rows: readonly Row[]): void;
  /** Called after the last `add`, and perhaps again. Throws if a field that the step names is in none of the records. */
  verify(): void;
}

/** Indexes each file once for all runs, and again when it changes. */
export function fileIndexes<T extends Index>(
  makeIndex: (source: string) => T,
  optionsFor: (path: string) => ReadOptions,
) {
  const cache = new LRUCache<string, { version: string; index: Maybe<T> }>({ max: 8 });

  async function load(services: Services, path: string): Promise<T> {
    const index = makeIndex(path);
    for await (const rows of wholeRecords(readRecords(services, path, optionsFor(path)))) index.add(rows);
    index.verify();
    return index;
  }

  return (services: Services, path: string): Maybe<T> => {
    const version = services.files.version(path);
    const cached = cache.get(path);
    if (cached?.version === version) return cached.index;
    const loading = load(services, path);
    const entry: { version: string; index: Maybe<T> } = { version, index: loading };
    cache.set(path, entry);
    loading.then(
      (index) => Object.assign(entry, { index }),
      () => cache.peek(path) === entry && cache.delete(path),
    );
    return loading;
  };
}

import { isError, type Problem } from '../source/problem.ts';

interface Entry<T> {
  value: T;
  problems: Problem[];
  lookups: Lookup[];
}

interface Lookup {
  table: ReadonlyMap<string, unknown>;
  key: string;
  found: unknown;
}

/** Reads a table, and notes that the work at hand depends on what it found. */
export type Ask = <T>(table: ReadonlyMap<string, T>, key: string) => T | undefined;

/** One stage of loading. A result stands for as long as all that it looked up is the same. */
export class Stage<T> {
  /** The results of the latest round, for later stages to ask. */
  readonly results = new Map<string, T>();
  #entries = new Map<string, Entry<T>>();

  run(keys: Iterable<string>, problems: Problem[], work: (key: string, ask: Ask, problems: Problem[]) => T): void {
    const previous = this.#entries;
    this.#entries = new Map();
    this.results.clear();
    for (const key of keys) {
      const known = previous.get(key);
      // An error's suggestion depends on every name in the project, so it is always worked out afresh.
      const stands = known && !known.problems.some(isError) && known.lookups.every(isUnchanged);
      const entry = stands ? known : compute(key, work);
      this.#entries.set(key, entry);
      this.results.set(key, entry.value);
      for (const problem of entry.problems) problems.push(problem);
    }
  }
}

function isUnchanged({ table, key, found }: Lookup): boolean {
  return table.get(key) === found;
}

function compute<T>(key: string, work: (key: string, ask: Ask, problems: Problem[]) => T): Entry<T> {
  const lookups: Lookup[] = [];
  const problems: Problem[] = [];
  const ask: Ask = (table, name) => {
    const found = table.get(name);
    lookups.push({ table, key: name, found });
    return found;
  };
  return { value: work(key, ask, problems), problems, lookups };
}

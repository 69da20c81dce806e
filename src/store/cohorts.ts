import { pick, statement, type Transaction } from './database.ts';
import type { Tables, Traits } from './tables.ts';

// A cohort is the jobs that agree in all that the history can be filtered by. Its row never changes, and cohorts are
// numbered closely from 1, so any filter comes down to a small set of small numbers.

const traitNames = ['status', 'repository', 'workspace', 'queue', 'sourceType', 'sourceID', 'engineName'] as const;

const selectId = statement<{ key: string }>()((db, { key }) =>
  db.selectFrom('cohorts').select('id').where('key', '=', key),
);
const insert = statement<Tables['cohorts']>()((db, cohort) =>
  db.insertInto('cohorts').values(pick(cohort, ['id', 'key', ...traitNames])),
);

export const selectTraits = statement<{ id: number }>()((db, { id }) =>
  db.selectFrom('cohorts').select(traitNames).where('id', '=', id),
);

/** Gives the function that finds the cohort of some traits in this transaction, and makes it if there is none. */
export function cohortFinder(tx: Transaction, nextId: () => number): (traits: Traits) => Promise<number> {
  const known = new Map<string, number>();
  let last: { traits: Traits; id: number } | undefined;
  return async (traits) => {
    // Neighbours mostly have the same traits, and comparing them is cheaper than spelling them out.
    if (last && traitNames.every((name) => traits[name] === last?.traits[name])) return last.id;
    const key = JSON.stringify(traitNames.map((name) => traits[name]));
    let id = known.get(key) ?? (await selectId(tx, { key }))[0]?.id;
    if (id === undefined) {
      id = nextId();
      await insert(tx, { id, key, ...traits });
    }
    known.set(key, id);
    last = { traits, id };
    return id;
  };
}

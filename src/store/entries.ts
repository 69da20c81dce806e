import { pick, statement, type Transaction } from './database.ts';
import type { Entry } from './store.ts';
import type { Tables } from './tables.ts';

const upsert = statement<Tables['entries']>()((db, entry) =>
  db
    .insertInto('entries')
    .values(pick(entry, ['space', 'key', 'value', 'expiresAt']))
    .onConflict((conflict) =>
      conflict
        .columns(['space', 'key'])
        .doUpdateSet((eb) => ({ value: eb.ref('excluded.value'), expiresAt: eb.ref('excluded.expiresAt') })),
    ),
);
const remove = statement<Pick<Entry, 'space' | 'key'>>()((db, { space, key }) =>
  db.deleteFrom('entries').where('space', '=', space).where('key', '=', key),
);

function live(db: Transaction['db'], space: string, now: number) {
  return db
    .selectFrom('entries')
    .where('space', '=', space)
    .where((eb) => eb('expiresAt', 'is', null).or('expiresAt', '>', now));
}

const selectOne = statement<{ space: string; key: string; now: number }>()((db, { space, key, now }) =>
  live(db, space, now).where('key', '=', key).select('value'),
);

export async function writeEntry(tx: Transaction, { space, key, value, expiresAt }: Entry): Promise<void> {
  await (value === null ? remove(tx, { space, key }) : upsert(tx, { space, key, value, expiresAt: expiresAt ?? null }));
}

export async function readEntry(tx: Transaction, space: string, key: string, now: number): Promise<string | undefined> {
  return (await selectOne(tx, { space, key, now }))[0]?.value;
}

export async function readEntries({ db }: Transaction, space: string, now: number): Promise<Map<string, string>> {
  const rows = await live(db, space, now).select(['key', 'value']).orderBy('key').execute();
  return new Map(rows.map(({ key, value }) => [key, value]));
}

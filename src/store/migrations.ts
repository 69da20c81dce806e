import type { Database, Transaction } from './database.ts';
import { StoreRefusal } from './faults.ts';
import { createTables } from './format-1.ts';

export type Migration = (tx: Transaction, types: Database['types']) => Promise<void>;

/** A store's format is the number of these that it has had. One that has been released never changes. */
const migrations: readonly Migration[] = [createTables];

async function formatOf({ db }: Transaction): Promise<number> {
  await db.schema.createTable('format').ifNotExists().addColumn('version', 'integer').execute();
  const { version = 0 } = (await db.selectFrom('format').select('version').executeTakeFirst()) ?? {};
  if (version <= migrations.length) return version;
  throw new StoreRefusal(
    `the store has format ${version}, from a newer Millrace, and this one reads up to format ${migrations.length}; ` +
      'upgrade Millrace, or restore a backup',
  );
}

/** Brings the store to the current format in one transaction. One that has it already is not written to. */
export function migrate(database: Database): Promise<void> {
  return database.transaction('write', async (tx) => {
    const due = migrations.slice(await formatOf(tx));
    if (due.length === 0) return;
    for (const migration of due) await migration(tx, database.types);
    await tx.db.deleteFrom('format').execute();
    await tx.db.insertInto('format').values({ version: migrations.length }).execute();
  });
}

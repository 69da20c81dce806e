import { pick, statement, type Transaction } from './database.ts';
import type { StoredRevision } from './store.ts';
import type { Tables } from './tables.ts';

const insertFile = statement<Tables['files']>()((db, file) =>
  db.insertInto('files').values(pick(file, ['revision', 'position', 'path', 'version', 'location', 'size'])),
);
const insertContent = statement<Tables['contents']>()((db, content) =>
  db
    .insertInto('contents')
    .values(pick(content, ['version', 'bytes']))
    .onConflict((conflict) => conflict.doNothing()),
);

export async function writeRevision(tx: Transaction, { id, appliedAt, files }: StoredRevision): Promise<void> {
  const { db } = tx;
  await db.updateTable('revisions').set({ replacedAt: appliedAt }).where('replacedAt', 'is', null).execute();
  await db
    .insertInto('revisions')
    .values({ id, appliedAt })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ appliedAt, replacedAt: null }))
    .execute();
  // The same content may have moved to another place on disk.
  await db.deleteFrom('files').where('revision', '=', id).execute();
  for (const [position, { path, version, location, size, bytes }] of files.entries()) {
    await insertFile(tx, { revision: id, position, path, version, location, size });
    if (bytes) await insertContent(tx, { version, bytes });
  }
}

export async function readRevision({ db }: Transaction, id: string | undefined): Promise<StoredRevision | undefined> {
  const revision = await db
    .selectFrom('revisions')
    .select(['id', 'appliedAt'])
    .where((eb) => (id === undefined ? eb('replacedAt', 'is', null) : eb('id', '=', id)))
    .executeTakeFirst();
  if (!revision) return undefined;
  const files = await db
    .selectFrom('files')
    .leftJoin('contents', 'contents.version', 'files.version')
    .select(['path', 'files.version', 'location', 'size', 'bytes'])
    .where('revision', '=', revision.id)
    .orderBy('position')
    .execute();
  return { ...revision, files: files.map((file) => ({ ...file, bytes: file.bytes ?? undefined })) };
}

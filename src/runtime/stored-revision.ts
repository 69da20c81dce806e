import type { Loader } from '../project/load.ts';
import type { Revision } from '../project/revision.ts';
import type { Snapshot } from '../project/snapshot.ts';
import { headline } from '../source/problem.ts';
import type { StoredRevision } from '../store/store.ts';
import { DataError } from '../values/data-error.ts';

export function toStored({ id, files }: Revision): StoredRevision {
  const stored = [...files].map(([path, { version, location, size, bytes }]) => ({
    path,
    version,
    location,
    size,
    bytes,
  }));
  return { id, appliedAt: Date.now(), files: stored };
}

/** The files of a stored revision, to be loaded again. `root` is where its folders are now. */
export function toSnapshot({ files }: StoredRevision, root: string): Snapshot {
  const entries = files.map(({ path, bytes, ...file }) => {
    const held = bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return [path, { ...file, bytes: held, stamp: file.version, readAt: 0 }] as const;
  });
  return { root, files: new Map(entries), problems: [] };
}

/** `stored` is what the store has under `id`. */
export function loadStored(loader: Loader, id: string, stored: StoredRevision | undefined, root: string): Revision {
  if (!stored) throw new DataError('notFound', `revision ${id} is no longer in the store`);
  const { revision, problems } = loader.load(toSnapshot(stored, root));
  if (!revision) throw new DataError('failed', `revision ${id} does not load: ${problems.map(headline)[0]}`);
  return revision;
}

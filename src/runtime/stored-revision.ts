import type { Revision } from '../project/revision.ts';
import type { Snapshot } from '../project/snapshot.ts';
import type { StoredRevision } from '../store/store.ts';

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

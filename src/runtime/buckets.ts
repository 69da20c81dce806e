import { s3 } from '../connections/s3/s3.ts';
import type { Files } from '../pipeline/files.ts';
import { s3Files } from '../steps/services/s3-files.ts';
import type { ConnectionSource, Connections } from './connections.ts';

/** Adds each `s3` connection as a folder of its name. */
export function withBuckets(local: Files, connections: Connections, source: ConnectionSource): Files {
  const names = Object.entries(source.connections).flatMap(([name, { type }]) => (type === s3.type ? name : []));
  if (names.length === 0) return local;

  /** The connection stays open until `release`. */
  function open(path: string): { files: Files; release(): void } {
    const name = names.find((bucket) => path.startsWith(`${bucket}/`));
    if (name === undefined) return { files: local, release() {} };
    const { connection, release } = connections.lease(name, [s3], source);
    return { files: s3Files(connection), release };
  }

  return {
    async *read(path, stop) {
      const { files, release } = open(path);
      try {
        yield* files.read(path, stop);
      } finally {
        release();
      }
    },
    version(path) {
      const { files, release } = open(path);
      release();
      return files.version(path);
    },
    async draft(path, stop) {
      const { files, release } = open(path);
      const draft = await files.draft(path, stop).catch((error) => {
        release();
        throw error;
      });
      return {
        write: (piece) => draft.write(piece),
        close: () => draft.close(),
        commit: () => draft.commit().finally(release),
        discard: () => draft.discard().finally(release),
      };
    },
  };
}

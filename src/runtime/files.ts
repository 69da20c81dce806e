import { createReadStream, statSync } from 'node:fs';
import { type Files, splitPath } from '../pipeline/files.ts';
import type { Revision } from '../project/revision.ts';
import { stampOf } from '../project/snapshot.ts';
import { DataError, reasonOf, systemCode } from '../values/data-error.ts';
import { draftAt } from './draft.ts';
import type { Folders } from './folders.ts';

const CHUNK = 65_536;

/** A revision's resources, `data/`, and the declared folders. */
export function projectFiles({ files }: Revision, { locate }: Folders): Files {
  function resource(path: string) {
    const held = path.startsWith('resources/') ? files.get(path) : undefined;
    if (held) return held;
    const { folder, names } = splitPath(path);
    if (folder !== 'resources') return undefined;
    const file = files.get([folder, ...names].join('/'));
    if (!file) throw noSuchFile();
    return file;
  }

  return {
    async *read(path) {
      try {
        const file = resource(path);
        const { bytes } = file ?? {};
        if (bytes) for (let start = 0; start < bytes.length; start += CHUNK) yield bytes.subarray(start, start + CHUNK);
        else {
          const location = file?.location ?? locate(path);
          if (!statSync(location).isFile()) throw noSuchFile();
          yield* createReadStream(location, { highWaterMark: 4 * CHUNK });
        }
      } catch (error) {
        throw fileError(error);
      }
    },
    version(path) {
      try {
        const file = resource(path);
        if (file) return file.version;
        return stampOf(statSync(locate(path)));
      } catch (error) {
        throw fileError(error, path);
      }
    },
    async draft(path) {
      const guard = <T>(work: Promise<T>) => work.catch((error) => Promise.reject(fileError(error, path)));
      return guard((async () => draftAt(locate(path), guard))());
    },
  };
}

const noSuchFile = () => new DataError('notFound', 'there is no such file');

function fileError(error: unknown, path?: string): unknown {
  const code = systemCode(error);
  const known = error instanceof DataError ? error : undefined;
  const isMissing = code === 'ENOENT' || code === 'ENOTDIR' || code === 'ENAMETOOLONG';
  const cause = known ?? (isMissing ? noSuchFile() : code ? new DataError('unavailable', reasonOf(error)) : undefined);
  if (!cause || !path || cause.code === 'forbidden') return cause ?? error;
  return new DataError(cause.code, `${path}: ${cause.message}`, cause.disclosure);
}

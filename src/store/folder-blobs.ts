import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DataError, invalid, reasonOf, systemCode } from '../values/data-error.ts';
import type { Blobs } from './blobs.ts';
import { unavailable } from './faults.ts';
import { makePrivateFolder, syncFolder } from './private-folder.ts';

const blobName = /^[0-9a-f]{32}$/;

export interface FolderBlobs extends Blobs {
  /** Every blob's name. */
  list(): Promise<string[]>;
  /** `undefined` if it is gone. */
  writtenAt(name: string): Promise<number | undefined>;
}

function diskFault(error: unknown): never {
  throw unavailable(reasonOf(error));
}

function unlessMissing(error: unknown): undefined {
  return systemCode(error) === 'ENOENT' ? undefined : diskFault(error);
}

/** The blobs of the store in `folder`. Any number of processes may use them at once. */
export function folderBlobs(folder: string): FolderBlobs {
  const home = join(folder, 'blobs');

  function pathOf(name: string): string {
    if (!blobName.test(name)) throw invalid(`${JSON.stringify(name)} is not the name of a blob`);
    return join(home, name);
  }

  async function remove(name: string): Promise<void> {
    await rm(pathOf(name), { force: true }).catch(diskFault);
  }

  return {
    async write(bytes) {
      // Nobody knows the name until the content is whole, so it needs no temporary one.
      const name = randomBytes(16).toString('hex');
      await makePrivateFolder(home).catch(diskFault);
      const file = await open(pathOf(name), 'ax', 0o600).catch(diskFault);
      try {
        for await (const chunk of bytes) await file.appendFile(chunk).catch(diskFault);
        await Promise.all([file.sync(), syncFolder(home)]).catch(diskFault);
        return name;
      } catch (error) {
        await remove(name);
        throw error;
      } finally {
        await file.close().catch(diskFault);
      }
    },

    async *read(name) {
      const path = pathOf(name);
      try {
        yield* createReadStream(path);
      } catch (error) {
        throw unlessMissing(error) ?? new DataError('notFound', `the blob ${name} is no longer in the store`);
      }
    },

    remove,

    async list() {
      const names = await readdir(home).catch(unlessMissing);
      return names?.filter((name) => blobName.test(name)) ?? [];
    },

    async writtenAt(name) {
      return (await stat(pathOf(name)).catch(unlessMissing))?.mtimeMs;
    },
  };
}

import { randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { chmod, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Draft } from '../pipeline/files.ts';
import { DataError } from '../values/data-error.ts';

/** So much waits in memory, so that a small file is opened only once. */
const HELD = 4096;

/** A draft holds no handle between writes, so a run may write any number of files at once. */
export async function draftAt(location: string, guard: <T>(work: Promise<T>) => Promise<T>): Promise<Draft> {
  const folder = dirname(location);
  const temporary = join(folder, `.${randomUUID()}.tmp`);
  const existing = statSync(location, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new DataError('conflict', 'a folder has this name');
  if (!existsSync(folder)) await mkdir(folder, { recursive: true });
  accessSync(folder, constants.W_OK);
  let held: Uint8Array = new Uint8Array();
  const discard = () => rm(temporary, { force: true }).catch(() => {});

  async function spill(isLast: boolean): Promise<void> {
    const bytes = held;
    held = new Uint8Array();
    // Nobody may read the draft who could not read the old file.
    const file = await open(temporary, 'a', existing && (existing.mode & 0o777) | 0o200);
    try {
      await file.writeFile(bytes);
      if (isLast) await file.sync();
    } finally {
      await file.close();
    }
  }

  async function commit(): Promise<void> {
    try {
      if (existing) await chmod(temporary, existing.mode);
      await rename(temporary, location);
    } catch (error) {
      await discard();
      throw error;
    }
    await syncFolder(folder);
  }

  return {
    async write(piece) {
      held = Buffer.concat([held, typeof piece === 'string' ? Buffer.from(piece) : piece]);
      if (held.length > HELD) await guard(spill(false));
    },
    close: () => guard(spill(true)),
    commit: () => guard(commit()),
    discard,
  };
}

/** For each folder, the sync that is under way, and the one that all who have asked since then share. */
const syncs = new Map<string, { running: Promise<void>; next?: Promise<void> }>();

function syncFolder(folder: string): Promise<void> {
  const known = syncs.get(folder);
  if (known) {
    known.next ??= known.running.then(() => syncFolder(folder));
    return known.next;
  }
  const running = open(folder, 'r')
    .then((handle) => handle.sync().finally(() => handle.close()))
    // Not every system can sync a folder, and the file is in place either way.
    .catch(() => {})
    .finally(() => syncs.delete(folder));
  syncs.set(folder, { running });
  return running;
}

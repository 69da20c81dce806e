import { chmod, mkdir, open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { systemCode } from '../values/data-error.ts';

/** A new file's name is on disk only once its folder is synced. */
export async function syncFolder(path: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}

export async function makePrivateFolder(path: string): Promise<void> {
  const made = await mkdir(path, { recursive: true, mode: 0o700 });
  if (made !== undefined) return syncFolder(dirname(resolve(path)));
  await chmod(path, 0o700).catch((error: unknown) => {
    // A mounted volume is often another user's, and shared through its group.
    if (systemCode(error) !== 'EPERM') throw error;
  });
}

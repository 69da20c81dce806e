import { existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { systemCode } from '../../values/data-error.ts';

/** What editors, office programs and downloads leave beside a file. */
const temporary = /^[.#]|^~\$|~$|^4913$|\.(?:tmp|temp|sw[a-px]|part|partial|filepart|crdownload)$/i;

export function nameTest(glob: string): (name: string) => boolean {
  const source = glob
    .replace(/[.+^$()|[\]\\{}]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.')
    .replace(/\\\{([^{}]*)\\\}/g, (_, choices: string) => `(?:${choices.replaceAll(',', '|')})`);
  const pattern = new RegExp(`^${source}$`);
  return (name) => !temporary.test(name) && pattern.test(name);
}

/** Leaves out the inode and the change time, which a remount or a `chmod` alters. `undefined` if it is no file. */
export async function stampAt(location: string): Promise<string | undefined> {
  try {
    const stats = await lstat(location);
    return stats.isFile() ? `${stats.size} ${stats.mtimeMs}` : undefined;
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Rejects unless the whole folder can be read, so that a fault never looks like a deletion. */
export async function stampsIn(folder: string, counts: (name: string) => boolean): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  for (const name of (await readdir(folder)).filter(counts).sort()) {
    const stamp = await stampAt(join(folder, name));
    if (stamp !== undefined) stamps.set(name, stamp);
  }
  return stamps;
}

/** Replaces nothing: if the name is taken, `prefix` goes in front of it. */
export async function moveFile(from: string, to: string, name: string, prefix: string): Promise<void> {
  await mkdir(to, { recursive: true });
  const source = join(from, name);
  const target = join(to, existsSync(join(to, name)) ? `${prefix}-${name}` : name);
  try {
    await rename(source, target);
  } catch (error) {
    if (systemCode(error) !== 'EXDEV') throw error;
    const draft = join(to, `.${prefix}.tmp`);
    await copyFile(source, draft);
    await rename(draft, target);
    await rm(source);
  }
}

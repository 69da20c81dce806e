import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { forbiddenPath, splitPath } from '../pipeline/files.ts';
import type { Settings } from '../project/config-spec.ts';
import type { Revision } from '../project/revision.ts';
import { isInside } from '../project/scan.ts';
import { systemCode } from '../values/data-error.ts';

/** The folders on disk that steps may write: `data/`, and those declared. */
export interface Folders {
  names: string[];
  /** Where a path is on disk, with every link resolved. With `allowRoot`, the path may be a folder's name alone. */
  locate(path: string, allowRoot?: boolean): string;
}

export function projectFolders(
  { root }: Pick<Revision, 'root'>,
  { folders, store }: Pick<Settings, 'folders' | 'store'>,
): Folders {
  const bases = new Map(
    Object.entries({ data: 'data', ...folders }).map(([name, path]) => [name, resolve(root, path)]),
  );
  return {
    names: [...bases.keys()],
    locate(path, allowRoot = false) {
      const top = path.replace(/(?:\/\.?)+$/, '');
      const { folder, names } = allowRoot && bases.has(top) ? { folder: top, names: [] } : splitPath(path);
      if (folder === 'resources') throw forbiddenPath('resources is read-only');
      const base = bases.get(folder);
      if (base === undefined) throw forbiddenPath('the path does not start with a folder of this project');
      const location = resolveLinks(join(base, ...names));
      const isKept = isInside(resolveLinks(resolve(root, store)), location);
      if (isKept || !isInside(resolveLinks(base), location)) throw forbiddenPath('the path leads out of its folder');
      return location;
    },
  };
}

/** Resolves as much of a path as exists. A link to nothing counts as leading out. */
function resolveLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })) return join(resolveLinks(dirname(path)), basename(path));
  try {
    return realpathSync.native(path);
  } catch (error) {
    throw systemCode(error) === 'ENOENT' ? forbiddenPath('the path leads through a broken link') : error;
  }
}

import { splitPath } from '../pipeline/files.ts';
import type { Cursor } from '../source/cursor.ts';
import { unknown } from '../source/suggest.ts';
import { messageOf } from '../values/data-error.ts';

export interface Folders {
  /** `undefined` if they cannot be known. */
  folders: readonly string[] | undefined;
  hasResource(path: string): boolean;
  resources(): Iterable<string>;
}

/** Checks as much of a path as is literal, and gives that much. `name` is for a path that may be read or written. */
export function checkPath(at: Cursor, access: 'read' | 'write' | 'name', around: Folders): string {
  const written = String(at.value);
  const [start = ''] = written.split('${{');
  const isLiteral = start === written;
  if (!isLiteral && !start.includes('/')) return '';
  try {
    const { folder, names } = splitPath(isLiteral ? start : `${start}x`);
    const path = [folder, ...names].join('/');
    if (around.folders && !around.folders.includes(folder)) at.error(unknown('folder', folder, around.folders));
    else if (folder === 'resources' && access === 'write') at.error('resources is read-only; write to data/ instead');
    else if (folder === 'resources' && isLiteral && !around.hasResource(path)) {
      at.error(unknown('file', path, around.resources()));
    }
    return isLiteral ? path : path.slice(0, -1);
  } catch (error) {
    return at.error(messageOf(error)) ?? '';
  }
}

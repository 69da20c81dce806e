import type { Stats } from 'node:fs';
import type { Problem } from '../source/problem.ts';

export interface ProjectFile {
  /** Where it is on disk, with links resolved. */
  location: string;
  size: number;
  /** Changes when the file is touched in any way. */
  stamp: string;
  /** When it was last read. A write in the same tick of the file system's clock may leave the stamp as it was. */
  readAt: number;
  /** Its content's hash, or for a file that is not held, its stamp. */
  version: string;
  /** The content. A large resource is not held, and is read from `location` when needed. */
  bytes: Buffer | undefined;
}

/** The files of a project at one moment, by their paths from its root. */
export interface Snapshot {
  root: string;
  files: ReadonlyMap<string, ProjectFile>;
  /** What could not be read. */
  problems: readonly Problem[];
}

export const configNames = ['flow.config.yaml', 'flow.config.yml'];
export const definitionFolders = ['apis', 'workspaces', 'automations'];
export const projectFolders = [...definitionFolders, 'resources'];

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

export function isDefinition(path: string): boolean {
  return !isResource(path) && /\.ya?ml$/i.test(path);
}

export function isResource(path: string): boolean {
  return path === 'resources' || path.startsWith('resources/');
}

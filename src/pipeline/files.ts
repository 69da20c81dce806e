import { DataError } from '../values/data-error.ts';

/** An effect that takes hold only if the run succeeds. */
export interface Staged {
  commit(): Promise<void>;
  /** Never fails. */
  discard(): Promise<void>;
}

/** A file being written. Nobody sees it before `commit`. */
export interface Draft extends Staged {
  write(piece: string | Uint8Array): Promise<void>;
  /** Puts it on disk, so that `commit` has only to rename it. */
  close(): Promise<void>;
}

/** A run's deadline. Only a remote folder asks for its signal, which takes time to make. */
export interface Stop {
  readonly signal: AbortSignal;
}

/** The project's folders. A path is `<folder>/<path>`, and none leaves its folder. Faults are `DataError`s. */
export interface Files {
  read(path: string, stop?: Stop): AsyncIterable<Uint8Array>;
  /** Differs whenever the file's content may. */
  version(path: string): string;
  draft(path: string, stop?: Stop): Promise<Draft>;
}

export const builtInFolders = ['resources', 'data'];

export function isPrivateName(name: string): boolean {
  return /^\.(?:flow|git|env(?:\..*)?)$/i.test(name);
}

export function forbiddenPath(reason: string): DataError {
  return new DataError('forbidden', reason, { status: 400 });
}

/** Splits a path into its folder and the names below it. Messages leave the path out: it may come from a request. */
export function splitPath(path: string): { folder: string; names: string[] } {
  const [folder = '', ...names] = path.split('/').filter((name, index) => index === 0 || (name !== '' && name !== '.'));
  if (folder === '' || names.length === 0) {
    throw forbiddenPath('a file is named <folder>/<path>, such as data/orders.csv');
  }
  if (folder === '..' || names.includes('..') || /[\\\p{Cc}]/u.test(path)) {
    throw forbiddenPath('a path cannot hold "..", a backslash or a control character');
  }
  if (names.some(isPrivateName)) throw forbiddenPath('.flow, .env and .git are out of reach');
  return { folder, names };
}

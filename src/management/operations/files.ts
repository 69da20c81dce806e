import { lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { rmdir, unlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { refusal } from '../../apis/problem-document.ts';
import { type Draft, forbiddenPath, isPrivateName, splitPath } from '../../pipeline/files.ts';
import { projectFolders } from '../../runtime/folders.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { unknown } from '../../source/suggest.ts';
import { DataError, reasonOf, systemCode } from '../../values/data-error.ts';
import { type Context, notFound, operation } from './operation.ts';

// A path here is `<folder>` or `<folder>/<path>`, as steps write it.

export interface FileEntry {
  name: string;
  path: string;
  type: 'file' | 'folder';
  size: number;
  /** Null for a resource, which is as old as its revision. */
  modified: number | null;
}

export interface IncomingFile {
  name: string;
  bytes: AsyncIterable<Uint8Array>;
}

const RESOURCES = 'resources';
const DRAFT = /^\.[\da-f-]{36}\.tmp$/;
const missing = () => notFound('there is no such file or folder');
const foldersOf = ({ revision, settings }: Runtime) => projectFolders(revision, settings);
const isResource = (path: string) => path.split('/', 1)[0] === RESOURCES;

/** The path without empty and `.` parts. It refuses one that names no folder of the project, or tries to leave it. */
function tidy(runtime: Runtime, path: string): string {
  const isRoot = /^[^/]*(?:\/\.?)*$/.test(path);
  const { folder, names } = isRoot ? { folder: path.split('/', 1)[0] ?? '', names: [] } : splitPath(path);
  const known = [RESOURCES, ...foldersOf(runtime).names];
  if (!known.includes(folder)) throw notFound(unknown('folder', folder, new Set(known)));
  return [folder, ...names].join('/');
}

function writable(runtime: Runtime, path: string): string {
  if (isResource(path)) throw refusal(403, 'resources is read-only; change it in git');
  return tidy(runtime, path);
}

/** Says why the disk failed, without the machine's paths. */
function diskFault(error: unknown): unknown {
  if (error instanceof DataError) {
    const status = { conflict: 409, notFound: 404 }[String(error.code)] ?? 503;
    return error.disclosure ? error : new DataError(error.code, error.message, { status });
  }
  const code = systemCode(error);
  if (code === 'ENOENT' || code === 'ENOTDIR' || code === 'ENAMETOOLONG') return missing();
  if (code === 'ENOTEMPTY') return refusal(409, 'the folder is not empty');
  return code ? new DataError('unavailable', reasonOf(error), { status: 503 }) : error;
}

function entry(path: string, stats?: Pick<Stats, 'size' | 'mtimeMs' | 'isFile'>): FileEntry {
  const isFile = stats?.isFile() ?? false;
  const size = stats && isFile ? stats.size : 0;
  return { name: basename(path), path, type: isFile ? 'file' : 'folder', size, modified: stats?.mtimeMs ?? null };
}

function resourcesIn({ revision }: Runtime, path: string): string[] {
  const below = [...revision.files.keys()].filter((known) => known.startsWith(`${path}/`));
  return [...new Set(below.map((known) => known.slice(path.length + 1).replace(/\/.*/s, '')))];
}

/** A writable folder counts as there before its first file makes it. */
function lookUp(runtime: Runtime, path: string): FileEntry | undefined {
  const isRoot = !path.includes('/');
  if (isResource(path)) {
    const file = runtime.revision.files.get(path);
    if (file) return { ...entry(path), type: 'file', size: file.size };
    return isRoot || resourcesIn(runtime, path).length > 0 ? entry(path) : undefined;
  }
  try {
    const stats = statSync(foldersOf(runtime).locate(path, true), { throwIfNoEntry: false });
    return stats?.isFile() || stats?.isDirectory() || isRoot ? entry(path, stats) : undefined;
  } catch (error) {
    throw diskFault(error);
  }
}

/** Throws unless the path names a file that a step could read. */
export function fileSize(runtime: Runtime, path: string): number {
  const found = lookUp(runtime, tidy(runtime, path));
  if (!found) throw missing();
  if (found.type === 'folder') throw forbiddenPath('this is a folder, not a file');
  return found.size;
}

export const listFolders = operation('viewer', ({ runtime }: Context) =>
  [...new Set([RESOURCES, ...foldersOf(runtime).names])].map((name) => ({ name, writable: name !== RESOURCES })),
);

/** A file, or a folder with one page of what it holds, by name. */
export const showFile = operation(
  'viewer',
  ({ runtime }: Context, written: string, { offset, limit }: { offset: number; limit: number }) => {
    const found = lookUp(runtime, tidy(runtime, written));
    if (!found) throw missing();
    const names = found.type === 'file' ? [] : namesIn(runtime, found).sort();
    const contents = names.slice(offset, offset + limit).flatMap((name) => {
      try {
        return lookUp(runtime, `${found.path}/${name}`) ?? [];
      } catch {
        // What is out of reach is not shown either.
        return [];
      }
    });
    return { ...found, contents, totalCount: names.length };
  },
);

function namesIn(runtime: Runtime, { path, modified }: FileEntry): string[] {
  if (isResource(path)) return resourcesIn(runtime, path);
  try {
    const names = modified === null ? [] : readdirSync(foldersOf(runtime).locate(path, true));
    return names.filter((name) => !DRAFT.test(name) && !isPrivateName(name));
  } catch (error) {
    throw diskFault(error);
  }
}

/** Files hold what jobs were given and what they made, so they are not for a viewer. */
export const downloadFile = operation('operator', ({ runtime }: Context, path: string) => {
  fileSize(runtime, path);
  return runtime.services.files.read(path);
});

/** No file appears before all have arrived whole. */
export const uploadFiles = operation(
  'operator',
  async ({ runtime }: Context, written: string, files: AsyncIterable<IncomingFile>, overwrite: boolean) => {
    const folder = writable(runtime, written);
    if (lookUp(runtime, folder)?.type === 'file') throw refusal(409, 'the path names a file, not a folder');
    const drafts = new Map<string, Draft>();
    const keepExisting = (path: string) => {
      if (!overwrite && lookUp(runtime, path)) throw refusal(409, `${path} exists; set overwrite=true to replace it`);
    };
    try {
      for await (const { name, bytes } of files) {
        const path = tidy(runtime, `${folder}/${name}`);
        if (drafts.has(path)) throw refusal(400, `${path} is sent twice`);
        keepExisting(path);
        const draft = await runtime.services.files.draft(path);
        drafts.set(path, draft);
        for await (const piece of bytes) await draft.write(piece);
        await draft.close();
      }
      for (const path of drafts.keys()) keepExisting(path);
      for (const draft of drafts.values()) await draft.commit();
    } catch (error) {
      await Promise.all([...drafts.values()].map((draft) => draft.discard()));
      throw diskFault(error);
    }
    return [...drafts.keys()].flatMap((path) => lookUp(runtime, path) ?? []);
  },
);

/** Removes a file, a link or an empty folder. */
export const deleteFile = operation('admin', async ({ runtime }: Context, written: string) => {
  const path = writable(runtime, written);
  if (!path.includes('/')) throw refusal(400, 'a folder of the project cannot be removed');
  if (!lookUp(runtime, path)) throw missing();
  // Only the parent is resolved, so that a link goes, and not what it leads to.
  const location = join(foldersOf(runtime).locate(dirname(path), true), basename(path));
  const remove = lstatSync(location).isDirectory() ? rmdir : unlink;
  await remove(location).catch((error) => Promise.reject(diskFault(error)));
});

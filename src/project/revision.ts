import { hash } from 'node:crypto';
import type { Api } from '../apis/api.ts';
import type { Endpoint } from '../apis/endpoint.ts';
import { canonicalJson } from '../values/compare.ts';
import { isRow, type Row } from '../values/value.ts';
import type { Workspace } from '../workspaces/link.ts';
import type { Config } from './config.ts';
import type { Snapshot } from './snapshot.ts';

/** A project's files, checked and compiled. Nothing in it changes, and it holds no secret. */
export interface Revision extends Pick<Snapshot, 'root' | 'files'> {
  /** A hash of the files' content. */
  id: string;
  config: Config;
  /** By namespace. */
  apis: ReadonlyMap<string, Api>;
  workspaces: ReadonlyMap<string, Workspace>;
}

export const digest = (parts: readonly string[]) => hash('sha256', parts.join('\n'), 'hex').slice(0, 32);

/** A name may carry FME's suffix. */
export function workspaceName(written: string): string {
  return written.replace(/\.fmw$/i, '');
}

/** A workspace and all that it calls. */
export function reachable({ workspaces }: Revision, name: string): Workspace[] {
  const names = new Set([name]);
  for (const known of names) for (const called of workspaces.get(known)?.uses.workspaces ?? []) names.add(called);
  return [...names].flatMap((known) => workspaces.get(known) ?? []);
}

/** Covers the endpoint, the workspaces that it runs, the schemas and resources that they read, and `vars` if they do. */
export function fingerprint(revision: Revision, endpoint: Endpoint, vars: Row): string {
  const { apis, files } = revision;
  const { namespace, key, at, settings, workspace } = endpoint;
  const workspaces = workspace ? reachable(revision, workspace.name) : [];
  const read = workspaces.flatMap(({ uses }) => [...uses.paths]);
  const namespaces = workspaces.flatMap(({ uses }) => [...uses.namespaces]);
  const own = canonicalJson({
    namespace,
    key,
    written: isRow(at.value) ? at.value : null,
    cache: settings.cache,
    open: settings.security === 'public',
  });
  const texts = [own, ...workspaces.map(({ file }) => String(files.get(file)?.bytes))];
  const isRead = (path: string) => path.startsWith('resources/') && read.some((start) => path.startsWith(start));
  return digest([
    ...texts,
    ...[...files].flatMap(([path, { version }]) => (isRead(path) ? `${path} ${version}` : [])),
    ...namespaces.map((name) => canonicalJson(apis.get(name)?.schemas.definitions ?? null)),
    texts.some((text) => /\b(?:vars|server)\b/.test(text)) ? canonicalJson(vars) : '',
  ]);
}

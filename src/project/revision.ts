import { hash } from 'node:crypto';
import { inspect } from 'node:util';
import type { Api } from '../apis/api.ts';
import type { Endpoint } from '../apis/endpoint.ts';
import type { Automation } from '../automations/automation.ts';
import { canonicalJson } from '../values/compare.ts';
import { isRow } from '../values/value.ts';
import type { Workspace } from '../workspaces/link.ts';
import type { Config } from './config.ts';
import type { Settings } from './config-spec.ts';
import { isDefinition, type Snapshot } from './snapshot.ts';

/** A project's files, checked and compiled. Nothing in it changes, and it holds no secret. */
export interface Revision extends Pick<Snapshot, 'root' | 'files'> {
  /** A hash of the files' content. */
  id: string;
  config: Config;
  /** By namespace. */
  apis: ReadonlyMap<string, Api>;
  workspaces: ReadonlyMap<string, Workspace>;
  automations: ReadonlyMap<string, Automation>;
  /** The `steps` of actions. Only their automations run them. */
  inline: ReadonlyMap<string, Workspace>;
}

export const digest = (parts: readonly string[]) => hash('sha256', parts.join('\n'), 'hex').slice(0, 32);

/** A name may carry FME's suffix. */
export function workspaceName(written: string): string {
  return written.replace(/\.fmw$/i, '');
}

/** A workspace and all that it calls. */
export function reachable({ workspaces, inline }: Revision, name: string): Workspace[] {
  const find = (known: string) => workspaces.get(known) ?? inline.get(known);
  const names = new Set([name]);
  for (const known of names) for (const called of find(known)?.uses.workspaces ?? []) names.add(called);
  return [...names].flatMap((known) => find(known) ?? []);
}

export interface Needs {
  /** It cannot run in the serving process. */
  engine: boolean;
  /** The workspaces with `state` that it may run. */
  remembering: string[];
}

const known = new WeakMap<Revision, Map<string, Needs>>();

/** What running a workspace takes, with all that it calls. */
export function needsOf(revision: Revision, name: string): Needs {
  let byName = known.get(revision);
  if (!byName) {
    byName = new Map();
    known.set(revision, byName);
  }
  let needs = byName.get(name);
  if (!needs) {
    const all = reachable(revision, name);
    const engine = all.some(({ graph }) => graph.nodes.some(({ plan }) => plan.needsEngine));
    needs = { engine, remembering: all.flatMap((workspace) => (workspace.state ? workspace.name : [])) };
    byName.set(name, needs);
  }
  return needs;
}

/** Covers the endpoint, the workspaces that it runs, the schemas and resources that they read, and `vars` if they do. */
export function fingerprint(
  revision: Revision,
  endpoint: Endpoint,
  { vars, server, connections, folders }: Settings,
): string {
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
  const isRead = (path: string) => !isDefinition(path) && read.some((start) => path.startsWith(start));
  return digest([
    ...texts,
    ...[...files].flatMap(([path, { version }]) => (isRead(path) ? `${path} ${version}` : [])),
    ...namespaces.map((name) => canonicalJson(apis.get(name)?.schemas.definitions ?? null)),
    texts.some((text) => /\b(?:vars|server)\b/.test(text)) ? canonicalJson([vars, server.url ?? null]) : '',
    // An answer from one database or folder must not outlive a move to another.
    ...Object.entries({ ...connections, ...folders }).flatMap((entry) =>
      texts.some((text) => text.includes(entry[0])) ? inspect(entry, { depth: null }) : [],
    ),
  ]);
}

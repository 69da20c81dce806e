import { builtInRoles } from '../access/rule.ts';
import type { Surroundings as ApiSurroundings } from '../apis/endpoint.ts';
import type { Surroundings as AutomationSurroundings } from '../automations/trigger.ts';
import { hasExpression } from '../expression/template.ts';
import { defaultQueue } from '../jobs/spec.ts';
import { builtInFolders } from '../pipeline/files.ts';
import { Cursor } from '../source/cursor.ts';
import { suggest, unknown } from '../source/suggest.ts';
import type { SchemaSet } from '../values/schema.ts';
import type { Workspace, Surroundings as WorkspaceSurroundings } from '../workspaces/link.ts';
import { checkPath } from '../workspaces/paths.ts';
import type { Declaration } from '../workspaces/spec.ts';
import { bucketNames, type Config, namesUnder, secretVars } from './config.ts';
import type { Ask } from './memo.ts';
import { workspaceName } from './revision.ts';
import type { ProjectFile } from './snapshot.ts';

/** What is known of the project being loaded. `null` stands for a name whose file is too broken to say more. */
export interface Tables {
  /** From `settingLists`. */
  settings: Map<string, string>;
  versions: Map<string, string>;
  resources: Map<string, true>;
  signatures: Map<string, Declaration | null>;
  schemas: Map<string, SchemaSet | null>;
  /** By the path of each file. */
  workspaces: Map<string, Workspace | undefined>;
  file(path: string): ProjectFile | undefined;
}

/** The names that the config declares. Each list is one text, so that an unchanged one compares equal. */
export function settingLists(config: Config, isUnreadable: boolean): [string, string][] {
  const at = new Cursor(config.locator, config.value, []);
  const roles = at
    .at('users')
    .entries()
    .flatMap(([, user]) =>
      user
        .at('roles')
        .items()
        .map(({ value }) => String(value)),
    );
  const lists = {
    vars: namesUnder(config, 'vars'),
    folders: [...namesUnder(config, 'folders'), ...bucketNames(config)],
    connections: at
      .at('connections')
      .entries()
      .map(([key, entry]) => `${key} ${entry.at('type').value}`),
    secretVars: secretVars(config),
    queues: namesUnder(config, 'queues'),
    users: namesUnder(config, 'users'),
    roles,
    oidc: namesUnder(config, 'oidc'),
    limits: Object.values(config.limits),
    // The names that an unreadable config declares are unknown, and using one is no further mistake.
    unreadable: isUnreadable ? ['yes'] : [],
  };
  return Object.entries(lists).map(([key, list]) => [key, list.join('\n')]);
}

/** What a file may ask of the rest of its project. Each question goes through `ask`, so that its answer is tracked. */
export function surroundings(
  tables: Tables,
  ask: Ask,
): WorkspaceSurroundings & ApiSurroundings & AutomationSurroundings {
  const list = (key: string) => ask(tables.settings, key)?.split('\n').filter(Boolean) ?? [];
  const isUnreadable = list('unreadable').length > 0;
  const find = <T>(at: Cursor, kind: string, table: Map<string, T | null>, name: string) => {
    const found = ask(table, name);
    return found === undefined ? at.error(unknown(kind, name, table.keys())) : (found ?? undefined);
  };
  const folders = {
    folders: isUnreadable ? undefined : [...new Set([...builtInFolders, ...list('folders')])],
    hasResource: (path: string) => ask(tables.resources, path) === true,
    resources: () => tables.resources.keys(),
  };
  return {
    ...folders,
    names: { vars: isUnreadable ? 'any' : Object.fromEntries(list('vars').map((name) => [name, 'any'])) },
    workspace: (at) => find(at, 'workspace', tables.signatures, workspaceName(String(at.value))),
    linked: (name) => ask(tables.workspaces, ask(tables.signatures, name)?.file ?? ''),
    schemas: (at, namespace) => find(at, 'namespace', tables.schemas, namespace),
    file: (path) => (ask(tables.versions, path) === undefined ? undefined : tables.file(path)?.bytes),
    connection(at, types) {
      if (isUnreadable || hasExpression(at.value)) return;
      const known = new Map(list('connections').map((entry) => [entry.split(' ')[0] ?? '', entry.split(' ')[1] ?? '']));
      const type = known.get(String(at.value));
      if (type === undefined) at.error(unknown('connection', String(at.value), known.keys()));
      else if (!types.includes(type))
        at.error(`"${at.value}" is of type ${type}, but this needs ${types.join(' or ')}`);
    },
    path: (at, access) => void checkPath(at, access, folders),
    secretVars: list('secretVars'),
    queue(at) {
      const known = [...new Set([defaultQueue, ...list('queues')])];
      if (typeof at.value === 'string' && !isUnreadable && !known.includes(at.value))
        at.error(unknown('queue', at.value, known));
    },
    rule(at) {
      // An issuer's users and roles are known only when they call.
      if (at.keys().length > 0 && list('oidc').length === 0) checkRule(at, list('users'), list('roles'));
    },
  };
}

function checkRule(at: Cursor, users: readonly string[], roles: readonly string[]): void {
  if (users.length === 0) return;
  for (const user of at.at('users').items()) {
    if (![...users, 'admin'].includes(String(user.value))) user.error(unknown('user', String(user.value), users));
  }
  const known = new Set([...roles, ...builtInRoles]);
  for (const role of at.at('roles').items()) {
    if (!known.has(String(role.value)))
      role.warn(`no user has the role "${role.value}"${suggest(String(role.value), known)}`);
  }
}

import { builtInRoles } from '../access/rule.ts';
import { type Api, type ApiDeclaration, declareApi, linkApi } from '../apis/api.ts';
import type { Surroundings as ApiSurroundings } from '../apis/endpoint.ts';
import type { Automation } from '../automations/automation.ts';
import { linkAutomation } from '../automations/link.ts';
import type { Surroundings as AutomationSurroundings } from '../automations/trigger.ts';
import { hasExpression } from '../expression/template.ts';
import { defaultQueue } from '../jobs/spec.ts';
import { builtInFolders } from '../pipeline/files.ts';
import { Cursor } from '../source/cursor.ts';
import { fileProblem, isError, orderProblems, type Problem } from '../source/problem.ts';
import { SourceFile } from '../source/source-file.ts';
import { suggest, unknown } from '../source/suggest.ts';
import { defaultLimits, type Limits } from '../values/limits.ts';
import type { SchemaSet } from '../values/schema.ts';
import { formatSize } from '../values/units.ts';
import { linkWorkspace, type Workspace, type Surroundings as WorkspaceSurroundings } from '../workspaces/link.ts';
import { checkPath } from '../workspaces/paths.ts';
import { type Declaration, declareWorkspace } from '../workspaces/spec.ts';
import { bucketNames, type Config, loadConfig, namesUnder, secretVars } from './config.ts';
import { type Ask, Stage } from './memo.ts';
import { digest, type Revision, workspaceName } from './revision.ts';
import { configNames, isDefinition, type ProjectFile, type Snapshot } from './snapshot.ts';

export interface Loaded {
  /** Only if no problem is an error. */
  revision: Revision | undefined;
  /** If `flow.config.yaml` itself is sound, whatever is wrong elsewhere. */
  config: Config | undefined;
  /** All that could be read, for tools that help to mend a project. */
  parts: { apis: ReadonlyMap<string, Api>; workspaces: ReadonlyMap<string, Declaration> };
  problems: Problem[];
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * Turns files into a revision, or into problems. The result depends on the snapshot alone: what a loader remembers
 * from earlier ones only saves it work. A table holds `null` for a name whose file is too broken to say more.
 */
export class Loader {
  readonly #environment: string | undefined;
  #files: Snapshot['files'] = new Map();
  readonly #versions = new Map<string, string>();
  readonly #settings = new Map<string, string>();
  readonly #resources = new Map<string, true>();
  readonly #sources = new Stage<SourceFile | undefined>();
  readonly #declaredWorkspaces = new Stage<Declaration | undefined>();
  readonly #declaredApis = new Stage<ApiDeclaration | undefined>();
  readonly #signatures = new Map<string, Declaration | null>();
  readonly #schemas = new Map<string, SchemaSet | null>();
  readonly #workspaces = new Stage<Workspace | undefined>();
  readonly #apis = new Stage<Api | undefined>();
  readonly #automations = new Stage<Automation | undefined>();

  constructor(environment?: string) {
    this.#environment = environment;
  }

  load({ root, files, problems: unread }: Snapshot): Loaded {
    const problems = [...unread];
    this.#files = files;
    const config = this.#loadConfig(files, problems);
    const isConfigSound = !problems.some((problem) => isError(problem) && ['.', ...configNames].includes(problem.file));
    const paths = [...files.keys()];
    const under = (folder: string) => paths.filter((path) => path.startsWith(`${folder}/`));
    refill(
      this.#resources,
      under('resources').map((path) => [path, true]),
    );
    refill(
      this.#versions,
      [...files].map(([path, { version }]) => [path, version]),
    );

    const definitions = paths.filter((path) => isDefinition(path) && !configNames.includes(path));
    this.#sources.run(definitions, problems, (path, ask, found) => {
      ask(this.#versions, path);
      ask(this.#settings, 'limits');
      const source = readSource(path, files.get(path), config.limits, found);
      found.push(...(source?.problems ?? []));
      if (source?.value === null) found.push(fileProblem(path, 'the file is empty'));
      return source?.value === null || source?.value === undefined ? undefined : source;
    });
    this.#declareWorkspaces(under('workspaces').filter(isDefinition), problems);
    this.#declareApis(under('apis').filter(isDefinition), problems);
    this.#link(problems);
    const automations = this.#linkAutomations(under('automations').filter(isDefinition), problems);

    const ordered = orderProblems(problems);
    const apis = new Map([...this.#apis.results.values()].flatMap((api) => (api ? [[api.namespace, api]] : [])));
    const declared = new Map([...this.#signatures].flatMap(([name, one]) => (one ? [[name, one]] : [])));
    const revision = ordered.some(isError)
      ? undefined
      : Object.freeze({
          id: digest([...this.#versions].flat()).slice(0, 12),
          root,
          files,
          config,
          apis,
          automations,
          inline: inlineWorkspaces(automations),
          workspaces: new Map([...this.#workspaces.results.values()].flatMap((one) => (one ? [[one.name, one]] : []))),
        });
    return {
      revision,
      config: isConfigSound ? config : undefined,
      parts: { apis, workspaces: declared },
      problems: ordered,
    };
  }

  #loadConfig(files: Snapshot['files'], problems: Problem[]): Config {
    const [name = 'flow.config.yaml', second] = configNames.filter((path) => files.has(path));
    if (second) problems.push(fileProblem(second, `${name} exists too; keep one`));
    const source = readSource(name, files.get(name), defaultLimits, problems);
    const config = loadConfig(source ?? new SourceFile(name, '', defaultLimits), this.#environment, problems);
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
      unreadable: source?.value === undefined && files.has(name) ? [name] : [],
    };
    refill(
      this.#settings,
      Object.entries(lists).map(([key, list]) => [key, list.join('\n')]),
    );
    return config;
  }

  #cursor(path: string, ask: Ask, problems: Problem[]): Cursor | undefined {
    const source = ask(this.#sources.results, path);
    return source && Cursor.of(source, problems);
  }

  #declareWorkspaces(paths: string[], problems: Problem[]): void {
    const nameOf = (path: string) => workspaceName(path.replace(/^workspaces\/|\.ya?ml$/gi, ''));
    this.#declaredWorkspaces.run(paths, problems, (path, ask, found) => {
      const at = this.#cursor(path, ask, found);
      if (path.split('/').length !== 3)
        found.push(fileProblem(path, 'a workspace is kept as workspaces/<repository>/<name>.yaml'));
      return at && declareWorkspace(nameOf(path), path, at);
    });
    this.#signatures.clear();
    for (const [path, declaration] of this.#declaredWorkspaces.results) {
      if (this.#signatures.has(nameOf(path)))
        problems.push(fileProblem(path, `another file is the workspace "${nameOf(path)}" too`));
      this.#signatures.set(nameOf(path), declaration ?? null);
    }
  }

  #declareApis(paths: string[], problems: Problem[]): void {
    this.#declaredApis.run(paths, problems, (path, ask, found) => {
      const at = this.#cursor(path, ask, found);
      return at && declareApi(path, at);
    });
    const owners = new Map<string, string>();
    this.#schemas.clear();
    for (const [path, declaration] of this.#declaredApis.results) {
      const namespace = declaration?.namespace ?? path.replace(/^.*\/|\.ya?ml$/gi, '');
      const owner = owners.get(namespace);
      const at = owner && this.#cursor(path, (table, key) => table.get(key), problems);
      if (at) at.at('namespace').error(`the namespace "${namespace}" is taken by ${owner}`);
      if (declaration) owners.set(namespace, path);
      this.#schemas.set(namespace, declaration?.schemas ?? null);
    }
  }

  #link(problems: Problem[]): void {
    this.#workspaces.run(this.#declaredWorkspaces.results.keys(), problems, (path, ask, found) => {
      const declaration = ask(this.#declaredWorkspaces.results, path);
      const at = this.#cursor(path, ask, found);
      return declaration && at && linkWorkspace(declaration, at, this.#surroundings(ask));
    });
    this.#apis.run(this.#declaredApis.results.keys(), problems, (path, ask, found) => {
      const declaration = ask(this.#declaredApis.results, path);
      const at = this.#cursor(path, ask, found);
      const around = this.#surroundings(ask);
      if (at) around.queue(at.at('queue'));
      return declaration && at && linkApi(declaration, at, around);
    });
  }

  #linkAutomations(paths: string[], problems: Problem[]): Map<string, Automation> {
    this.#automations.run(paths, problems, (path, ask, found) => {
      const name = /^automations\/([\w-]+)\.ya?ml$/i.exec(path)?.[1];
      const rule = 'an automation is kept as automations/<name>.yaml, with letters, digits, "_" and "-" in its name';
      if (name === undefined) return void found.push(fileProblem(path, rule));
      const at = this.#cursor(path, ask, found);
      return at && linkAutomation(name, path, at, this.#surroundings(ask));
    });
    const automations = new Map<string, Automation>();
    for (const [path, automation] of this.#automations.results) {
      if (!automation) continue;
      if (automations.has(automation.name))
        problems.push(fileProblem(path, `another file is the automation "${automation.name}" too`));
      automations.set(automation.name, automation);
    }
    return automations;
  }

  #surroundings(ask: Ask): WorkspaceSurroundings & ApiSurroundings & AutomationSurroundings {
    const list = (key: string) => ask(this.#settings, key)?.split('\n').filter(Boolean) ?? [];
    const isUnreadable = list('unreadable').length > 0;
    const find = <T>(at: Cursor, kind: string, table: Map<string, T | null>, name: string) => {
      const found = ask(table, name);
      return found === undefined ? at.error(unknown(kind, name, table.keys())) : (found ?? undefined);
    };
    const folders = {
      folders: isUnreadable ? undefined : [...new Set([...builtInFolders, ...list('folders')])],
      hasResource: (path: string) => ask(this.#resources, path) === true,
      resources: () => this.#resources.keys(),
    };
    return {
      ...folders,
      names: { vars: isUnreadable ? 'any' : Object.fromEntries(list('vars').map((name) => [name, 'any'])) },
      workspace: (at) => find(at, 'workspace', this.#signatures, workspaceName(String(at.value))),
      linked: (name) => ask(this.#workspaces.results, ask(this.#signatures, name)?.file ?? ''),
      schemas: (at, namespace) => find(at, 'namespace', this.#schemas, namespace),
      file: (path) => (ask(this.#versions, path) === undefined ? undefined : this.#files.get(path)?.bytes),
      connection(at, types) {
        if (isUnreadable || hasExpression(at.value)) return;
        const known = new Map(
          list('connections').map((entry) => [entry.split(' ')[0] ?? '', entry.split(' ')[1] ?? '']),
        );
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
}

function inlineWorkspaces(automations: ReadonlyMap<string, Automation>): Map<string, Workspace> {
  const actions = [...automations.values()].flatMap((automation) => [...automation.actions.values()]);
  return new Map(actions.flatMap(({ isInline, workspace }) => (isInline ? [[workspace.name, workspace]] : [])));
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

function refill<T>(table: Map<string, T>, entries: Iterable<[string, T]>): void {
  table.clear();
  for (const [key, value] of entries) table.set(key, value);
}

function readSource(
  path: string,
  file: ProjectFile | undefined,
  limits: Limits,
  problems: Problem[],
): SourceFile | undefined {
  if (!file) return undefined;
  if (!file.bytes || file.size > limits.yamlFile) {
    return void problems.push(
      fileProblem(path, `the file is larger than ${formatSize(limits.yamlFile)} (limits.yamlFile)`),
    );
  }
  let text: string;
  try {
    text = utf8.decode(file.bytes);
  } catch {
    return void problems.push(fileProblem(path, 'the file is not valid UTF-8; save it in that encoding'));
  }
  return new SourceFile(path, text, limits);
}

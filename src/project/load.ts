import { type Api, type ApiDeclaration, declareApi, linkApi } from '../apis/api.ts';
import type { Automation } from '../automations/automation.ts';
import { linkAutomation } from '../automations/link.ts';
import { Cursor } from '../source/cursor.ts';
import { fileProblem, isError, orderProblems, type Problem } from '../source/problem.ts';
import { SourceFile } from '../source/source-file.ts';
import { defaultLimits, type Limits } from '../values/limits.ts';
import type { SchemaSet } from '../values/schema.ts';
import { formatSize } from '../values/units.ts';
import { linkWorkspace, type Workspace } from '../workspaces/link.ts';
import { type Declaration, declareWorkspace } from '../workspaces/spec.ts';
import { type Config, loadConfig } from './config.ts';
import { type Ask, Stage } from './memo.ts';
import { digest, type Revision, workspaceName } from './revision.ts';
import { configNames, isDefinition, type ProjectFile, type Snapshot } from './snapshot.ts';
import { settingLists, surroundings, type Tables } from './surroundings.ts';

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
 * from earlier ones only saves it work.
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
  readonly #tables: Tables = {
    settings: this.#settings,
    versions: this.#versions,
    resources: this.#resources,
    signatures: this.#signatures,
    schemas: this.#schemas,
    workspaces: this.#workspaces.results,
    file: (path) => this.#files.get(path),
  };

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
    refill(this.#settings, settingLists(config, source?.value === undefined && files.has(name)));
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
      return declaration && at && linkWorkspace(declaration, at, surroundings(this.#tables, ask));
    });
    this.#apis.run(this.#declaredApis.results.keys(), problems, (path, ask, found) => {
      const declaration = ask(this.#declaredApis.results, path);
      const at = this.#cursor(path, ask, found);
      const around = surroundings(this.#tables, ask);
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
      return at && linkAutomation(name, path, at, surroundings(this.#tables, ask));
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
}

function inlineWorkspaces(automations: ReadonlyMap<string, Automation>): Map<string, Workspace> {
  const actions = [...automations.values()].flatMap((automation) => [...automation.actions.values()]);
  return new Map(actions.flatMap(({ isInline, workspace }) => (isInline ? [[workspace.name, workspace]] : [])));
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

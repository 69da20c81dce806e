import type { Endpoint, EndpointStatus } from '../../apis/endpoint.ts';
import { isRequired, type Signature } from '../../pipeline/parameters.ts';
import type { Problem } from '../../source/problem.ts';
import { writeValue } from '../../source/splice-text.ts';
import { unknown } from '../../source/suggest.ts';
import { toJson } from '../../values/json.ts';
import type { Declaration } from '../../workspaces/spec.ts';
import { workspaceName } from '../revision.ts';
import { type Draft, Refusal } from './draft.ts';
import { defaultWorkspaceName, isWorkspaceName } from './names.ts';
import { editEndpoint, endpointsUsing, updateParameters } from './update.ts';

export interface Wish {
  namespace: string;
  /** `GET /items/{code}` */
  endpoint: string;
  /** The workspace to write or to assign. */
  name?: string;
  /** A first line for a new file. */
  heading?: string;
}

export interface Write {
  file: string;
  text: string;
}

export interface Generated {
  namespace: string;
  endpoint: string;
  status: EndpointStatus;
  workspace: string;
  file: string;
  created: boolean;
  /** The endpoint did not name this workspace before. */
  assigned: boolean;
  parameters: { added: string[]; changed: string[]; removed: string[] };
}

/** Works out what `generate` does, and proves it with the loader. Throws a `Refusal`; touches no file. */
export function planStarter(before: Draft, wish: Wish): { result: Generated; writes: Write[]; errors: Problem[] } {
  const endpoint = findEndpoint(before, wish);
  const { namespace, key, at } = endpoint;
  if (at.at('respond').value !== undefined) {
    throw new Refusal(`${key} has a manual response; remove its "respond" to answer it with a workspace`);
  }
  const current = endpoint.spec.workspace && workspaceName(endpoint.spec.workspace);
  const name = wish.name ?? current ?? defaultWorkspaceName(endpoint, (other) => Boolean(fileOf(before, other)));
  const old = before.loaded.parts.workspaces.get(name);

  let draft = old ? before : withStarter(before, name, endpoint, wish.heading);
  if (name !== current) draft = editEndpoint(draft, endpoint, ['workspace'], name);
  const isWished = (other: Endpoint) => other.namespace === namespace && other.key === key;
  const users = endpointsUsing(draft, name).sort((a, b) => Number(isWished(a)) - Number(isWished(b)));
  draft = updateParameters(draft, declared(draft, name), users);

  const workspace = declared(draft, name);
  const errors = draft.errorsSince(before);
  if (errors.length > 0) throw new Refusal('nothing was written, since it would cause these errors', errors);
  const behind = endpointsUsing(draft, name).find(({ status }) => status === 'needs-updating');
  if (behind)
    throw new Refusal(`nothing was written: ${name} cannot be fitted to ${behind.key}`, draft.loaded.problems);
  const result = {
    namespace,
    endpoint: key,
    status: findEndpoint(draft, wish).status,
    workspace: name,
    file: workspace.file,
    created: !old,
    assigned: name !== current,
    parameters: compare(old?.parameters ?? new Map(), workspace.parameters),
  };
  return { result, writes: orderWrites(before, draft, workspace), errors: draft.errors };
}

function findEndpoint({ loaded, errors }: Draft, { namespace, endpoint }: Wish): Endpoint {
  const api = loaded.parts.apis.get(namespace);
  if (!api) throw new Refusal(unknown('namespace', namespace, loaded.parts.apis.keys()), errors);
  const key = endpoint.trim().replace(/^(\S+)\s+/, (_, method: string) => `${method.toUpperCase()} `);
  const found = api.endpoints.find((other) => other.key === key);
  if (found) return found;
  const keys = api.endpoints.map((other) => other.key);
  throw new Refusal(
    unknown('endpoint', key, keys),
    errors.filter(({ file }) => file === api.file),
  );
}

function declared(draft: Draft, name: string): Declaration {
  const workspace = draft.loaded.parts.workspaces.get(name);
  if (!workspace) throw new Refusal(`the workspace ${name} cannot be read`, draft.errors);
  return workspace;
}

/** Whatever its letter case, which some file systems ignore. */
function fileOf({ snapshot }: Draft, name: string): string | undefined {
  const wanted = `workspaces/${name}`.toLowerCase();
  return [...snapshot.files.keys()].find(
    (file) => workspaceName(file.toLowerCase().replace(/\.ya?ml$/, '')) === wanted,
  );
}

function withStarter(draft: Draft, name: string, { key, spec }: Endpoint, heading: string | undefined): Draft {
  if (!isWorkspaceName(name)) throw new Refusal(`"${name}" cannot be a workspace's name; give one with --name`);
  const taken = fileOf(draft, name);
  const problems = draft.errors.filter(({ file }) => file === taken);
  if (taken) throw new Refusal(`${taken} exists, but cannot be read as the workspace ${name}`, problems);
  const lines = [
    ...(heading === undefined ? [] : [heading]),
    `description: ${writeValue(spec.summary?.trim() || `Answers ${key}`, false)}`,
    'steps:',
    `  - todo: ${writeValue(`Write the steps that answer ${key}`, false)}`,
  ];
  return draft.holding(`workspaces/${name}.yaml`, `${lines.join('\n')}\n`);
}

function compare(old: Signature['parameters'], now: Signature['parameters']): Generated['parameters'] {
  const written = (parameters: Signature['parameters'], name: string) => toJson({ ...parameters.get(name) });
  return {
    added: [...now.keys()].filter((name) => !old.has(name)),
    changed: [...now.keys()].filter((name) => old.has(name) && written(old, name) !== written(now, name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
  };
}

/**
 * A server may load the project between any two writes. The workspace goes first, so that no endpoint names what is
 * not there yet; and if it would then require what no `with` gives yet, it goes first with that optional.
 */
function orderWrites(before: Draft, after: Draft, { name, file, parameters }: Declaration): Write[] {
  const files = [...after.snapshot.files.keys()].filter(
    (path) => after.snapshot.files.get(path)?.version !== before.snapshot.files.get(path)?.version,
  );
  const apis = files.filter((path) => path !== file).map((path) => ({ file: path, text: after.text(path) }));
  if (!files.includes(file)) return apis;
  const final = { file, text: after.text(file) };
  const first = before.holding(file, final.text);
  if (apis.length === 0 || first.errorsSince(before).length === 0) return [final, ...apis];
  const old = before.loaded.parts.workspaces.get(name)?.parameters;
  const early = [...parameters].filter(([key, parameter]) => isRequired(parameter) && !old?.has(key));
  const edits = early.map(([key]) => ({ path: ['parameters', key, 'required'], value: false }));
  return [{ file, text: first.edited(file, edits).text(file) }, ...apis, final];
}

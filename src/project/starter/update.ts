import type { Endpoint } from '../../apis/endpoint.ts';
import type { Parameter } from '../../pipeline/parameters.ts';
import type { Edit } from '../../source/splice.ts';
import { isEqual } from '../../values/compare.ts';
import type { Row } from '../../values/value.ts';
import type { Declaration } from '../../workspaces/spec.ts';
import { type Draft, Refusal } from './draft.ts';
import { offersOf } from './offers.ts';
import { settle } from './parameter.ts';

const keys = ['type', 'required', 'default', 'enum', 'minimum', 'maximum', 'description'] as const;

export function endpointsUsing({ loaded }: Draft, workspace: string): Endpoint[] {
  const endpoints = [...loaded.parts.apis.values()].flatMap((api) => api.endpoints);
  return endpoints.filter((endpoint) => endpoint.workspace?.name === workspace);
}

/** Sets a key of the endpoint, in the file of its API. */
export function editEndpoint(draft: Draft, endpoint: Endpoint, path: readonly string[], value: string | null): Draft {
  const file = draft.loaded.parts.apis.get(endpoint.namespace)?.file ?? '';
  const above = path.length === 1 ? ['with', 'responses'] : [];
  return draft.edited(file, [{ path: [...endpoint.at.path.map(String), ...path], value, above }]);
}

/** Brings the parameters of a workspace in line with the endpoints, and adds the `with` entries that these need. */
export function updateParameters(start: Draft, workspace: Declaration, endpoints: readonly Endpoint[]): Draft {
  const all = offersOf(endpoints, workspace);
  const offered = new Set(all.flatMap(({ given }) => [...given.keys()]));
  const edits = [...new Set([...workspace.parameters.keys(), ...offered])].flatMap((name) => {
    const offers = all.flatMap(({ given }) => given.get(name) ?? []);
    const existing = workspace.parameters.get(name);
    return editsOf(name, existing, settle(existing, offers, offers.length === all.length));
  });
  let draft = start.edited(workspace.file, edits);
  for (const { endpoint, mappings } of all) {
    for (const [name, expression] of mappings) draft = editEndpoint(draft, endpoint, ['with', name], expression);
  }
  const idle = [...workspace.parameters.keys()].filter((name) => !offered.has(name));
  return idle.reduce((current, name) => withoutIfUnused(current, workspace, name), draft);
}

function editsOf(name: string, existing: Parameter | undefined, wanted: Parameter): Edit[] {
  if (existing) {
    const differing = keys.filter((key) => !isEqual(existing[key] ?? null, wanted[key] ?? null));
    return differing.map((key) => ({ path: ['parameters', name, key], value: wanted[key] }));
  }
  const value: Row = {};
  for (const key of keys) if (wanted[key] !== undefined) value[key] = wanted[key];
  return [{ path: ['parameters', name], value, above: ['steps'] }];
}

/** The loader knows who uses a parameter: the project is sound without it only if no step and no `call` names it. */
function withoutIfUnused(draft: Draft, { name: workspace, file }: Declaration, name: string): Draft {
  const readsAll = /\bparams\b(?!\s*\??\.\s*\w)/.test(draft.text(file).replace(/^\s*#.*$/gm, ''));
  if (readsAll) return draft;
  const isLast = draft.loaded.parts.workspaces.get(workspace)?.parameters.size === 1;
  try {
    const without = draft.edited(file, [{ path: isLast ? ['parameters'] : ['parameters', name], value: undefined }]);
    return without.loaded.revision ? without : draft;
  } catch (error) {
    // One that is merged in cannot be taken out, and does no harm now that it is optional.
    if (error instanceof Refusal) return draft;
    throw error;
  }
}

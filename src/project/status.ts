import type { Security } from '../access/spec.ts';
import type { Api } from '../apis/api.ts';
import type { Endpoint, EndpointStatus } from '../apis/endpoint.ts';
import { type Revision, reachable, workspaceName } from './revision.ts';

/** Parts of an API's title, namespace and owner, in any letter case. An API must match all that are given. */
export interface ApiFilter {
  title?: string;
  namespace?: string;
  owner?: string;
}

export interface EndpointReport {
  endpoint: string;
  method: string;
  path: string;
  summary: string | null;
  status: EndpointStatus;
  /** As the endpoint names it, even if there is no such workspace. */
  workspace: string | null;
  security: Security;
  tags: string[];
  /** An ISO time. */
  changed: string | null;
}

export interface ApiReport {
  namespace: string;
  title: string;
  version: string;
  owner: string | null;
  file: string;
  endpoints: EndpointReport[];
}

export function selectApis(apis: Iterable<Api>, filter: ApiFilter): Api[] {
  const holds = (text = '', part = '') => text.toLowerCase().includes(part.toLowerCase());
  return [...apis]
    .filter(
      ({ title, namespace, spec }) =>
        holds(title, filter.title) && holds(namespace, filter.namespace) && holds(spec.owner, filter.owner),
    )
    .sort((a, b) => (a.namespace < b.namespace ? -1 : 1));
}

/** `changes` is what `lastChanges` gives, for a caller that wants dates. */
export function reportApi(api: Api, changes?: ReadonlyMap<Endpoint, number>): ApiReport {
  const { namespace, title, file, spec } = api;
  const endpoints = api.endpoints.map((endpoint) => reportEndpoint(endpoint, changes?.get(endpoint)));
  return { namespace, title, version: spec.version, owner: spec.owner ?? null, file, endpoints };
}

function reportEndpoint({ key, method, path, spec, status, settings }: Endpoint, changed?: number): EndpointReport {
  return {
    endpoint: key,
    method,
    path,
    summary: spec.summary ?? null,
    status,
    workspace: spec.workspace === undefined ? null : workspaceName(spec.workspace),
    security: settings.security,
    tags: spec.tags ?? [],
    changed: changed === undefined ? null : new Date(changed).toISOString(),
  };
}

/** The workspaces that no endpoint or action reaches, even through `call`. A computed `run` reaches its repository. */
export function unusedWorkspaces(revision: Revision): string[] {
  const endpoints = [...revision.apis.values()].flatMap((api) => api.endpoints);
  const assigned = new Set(endpoints.flatMap(({ workspace }) => workspace?.name ?? []));
  const actions = [...revision.automations.values()].flatMap((automation) => [...automation.actions.values()]);
  for (const { workspace, computed } of actions) {
    assigned.add(workspace.name);
    const repository = `${workspace.name.split('/')[0]}/`;
    for (const name of computed ? revision.workspaces.keys() : []) if (name.startsWith(repository)) assigned.add(name);
  }
  const used = new Set([...assigned].flatMap((name) => reachable(revision, name)));
  return [...revision.workspaces].flatMap(([name, workspace]) => (used.has(workspace) ? [] : name)).sort();
}

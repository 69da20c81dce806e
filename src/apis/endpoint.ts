import type { Security } from '../access/spec.ts';
import type { Names } from '../expression/scope.ts';
import { readSchema, verifyReferences } from '../pipeline/schemas.ts';
import type { Linker } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';
import { readEntries } from '../source/spec.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import type { Declaration } from '../workspaces/spec.ts';
import { fileParameters } from './assignment.ts';
import type { BodyDeclaration } from './body.ts';
import { declareInputs, type Input } from './inputs.ts';
import { manualResponder } from './manual-responder.ts';
import { requestNames } from './request-scope.ts';
import type { Responder } from './responder.ts';
import { parseRoute, type Route } from './route.ts';
import { type ApiSpec, type EndpointSpec, endpointOutline } from './spec.ts';
import { workspaceResponder } from './workspace-responder.ts';

export type EndpointStatus = 'manual' | 'unassigned' | 'needs-authoring' | 'needs-updating' | 'assigned';

export interface DeclaredResponse {
  /** `200`, `4XX` or `default`. */
  status: string;
  description: string | undefined;
  contentType: string[] | undefined;
  schema: Schema | undefined;
}

/** What holds for an endpoint, once it has inherited from its API. Durations are in milliseconds. */
export interface Settings {
  security: Security;
  cache: number | false;
  async: { keep: number } | false;
  queue: string | undefined;
  /** `undefined` means `limits.job`. */
  timeout: number | undefined;
  /** Endpoints with the same `scope` share one budget. */
  rateLimit: { requests: number; per: number; scope: string } | false;
}

export interface Endpoint extends Route {
  namespace: string;
  /** `GET /items/{code}` */
  key: string;
  at: Cursor;
  /** As written. */
  spec: EndpointSpec;
  settings: Settings;
  status: EndpointStatus;
  schemas: SchemaSet;
  inputs: Input[];
  body: BodyDeclaration | undefined;
  responses: DeclaredResponse[];
  workspace: Declaration | undefined;
  responder: Responder | undefined;
}

/** What the rest of the project answers while an API is linked. A look-up that fails is reported at the cursor. */
export interface Surroundings extends Pick<Linker, 'path'> {
  /** `vars`, with the fields that it has. */
  names: Names;
  workspace(at: Cursor): Declaration | undefined;
  /** Checks the users and roles of a `security` rule. */
  rule(at: Cursor): void;
  queue(at: Cursor): void;
  /** The `vars` that hold secrets. */
  secretVars: readonly string[];
}

export interface Parent {
  namespace: string;
  spec: ApiSpec;
  schemas: SchemaSet;
}

const TIMEOUT = 30_000;
const KEEP = 3_600_000;

export function linkEndpoint(written: string, at: Cursor, api: Parent, around: Surroundings): Endpoint | undefined {
  const route = parseRoute(written, at);
  const spec = readEntries(endpointOutline, at.holding(at.value ?? {}));
  if (!route || !spec) return undefined;
  const { namespace, schemas } = api;
  const key = `${route.method} ${route.path}`;
  const isRead = route.method === 'GET' || route.method === 'HEAD';
  const misplaced = (name: keyof EndpointSpec, reason: string) => spec[name] && at.at(name).error(reason, 'key');
  if (isRead) misplaced('body', `a ${route.method} request has no body`);
  if (isRead) misplaced('purges', 'only a write purges the cache');
  else misplaced('cache', 'only the answers to GET are cached');
  if (spec.workspace) misplaced('respond', 'an endpoint has a "workspace" or a manual "respond", not both');
  else if (at.at('workspace').value === undefined) misplaced('with', '"with" needs a "workspace"');
  if (spec.respond) for (const name of ['async', 'queue'] as const) misplaced(name, 'a manual response runs no job');
  around.rule(at.at('security'));
  around.queue(at.at('queue'));

  function schemaAt(place: Cursor): Schema | undefined {
    const schema = place.value === undefined ? undefined : readSchema(place, Object.keys(schemas.definitions));
    if (schema !== undefined) verifyReferences(place, schema, schemas);
    return schema;
  }

  const inputs = declareInputs(route, at, schemas);
  const body = spec.body && { ...spec.body, schema: schemaAt(at.at('body', 'schema')) };
  const responses = Object.entries(spec.responses ?? {}).map(([status, response]) => ({
    status,
    description: response?.description,
    contentType: response?.contentType,
    schema: schemaAt(at.at('responses', status, 'schema')),
  }));

  const names = requestNames(inputs, around.names);
  const workspace = spec.workspace === undefined ? undefined : around.workspace(at.at('workspace'));
  const assigned =
    workspace && workspaceResponder({ at, namespace, workspace, inputs, body, names, secretVars: around.secretVars });
  const responder = assigned ?? (spec.respond && manualResponder(at.at('respond'), names));
  for (const name of workspace ? fileParameters(workspace) : []) {
    if (typeof at.at('with', name).value === 'string') around.path(at.at('with', name), 'read');
  }
  if (responder?.use.headers.some((name) => name.toLowerCase() === 'authorization')) {
    at.at(assigned ? 'with' : 'respond').error("the caller's credential is out of reach; use request.user", 'key');
  }

  let status: EndpointStatus = responder ? 'manual' : 'unassigned';
  if (assigned)
    status = assigned.needsUpdating ? 'needs-updating' : workspace.unfinished ? 'needs-authoring' : 'assigned';
  const settings = inherit(spec, api, key, isRead);
  return {
    ...route,
    namespace,
    key,
    at,
    spec,
    settings,
    status,
    schemas,
    inputs,
    body,
    responses,
    workspace,
    responder,
  };
}

function inherit(own: EndpointSpec, { namespace, spec: api }: Parent, key: string, isRead: boolean): Settings {
  const async = !own.respond && (own.async ?? api.async ?? false);
  const rateLimit = own.rateLimit ?? api.rateLimit ?? false;
  return {
    security: own.security ?? api.security ?? 'authenticated',
    cache: isRead && !async && (own.cache ?? api.cache ?? false),
    async: async === true ? { keep: KEEP } : async,
    queue: own.respond ? undefined : (own.queue ?? api.queue),
    timeout: own.timeout ?? api.timeout ?? (async ? undefined : TIMEOUT),
    rateLimit: rateLimit && { ...rateLimit, scope: own.rateLimit ? `${namespace} ${key}` : namespace },
  };
}

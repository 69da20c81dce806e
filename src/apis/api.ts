import { readSchema, verifyReferences } from '../pipeline/schemas.ts';
import type { Cursor } from '../source/cursor.ts';
import { readEntries } from '../source/spec.ts';
import { unknown } from '../source/suggest.ts';
import { SchemaSet } from '../values/schema.ts';
import { type Endpoint, linkEndpoint, type Parent, type Surroundings } from './endpoint.ts';
import { areAmbiguous } from './route.ts';
import { type Dispatch, dispatcher } from './router.ts';
import { apiOutline, namespaceSpec } from './spec.ts';

/** All that other files need to know of an API. */
export interface ApiDeclaration extends Parent {
  file: string;
}

export interface Api extends Parent {
  file: string;
  title: string;
  /** In file order. */
  endpoints: Endpoint[];
  dispatch: Dispatch;
}

export function declareApi(file: string, at: Cursor): ApiDeclaration | undefined {
  const spec = readEntries(apiOutline, at);
  if (!spec) return undefined;
  const stem = file.replace(/^.*\/|\.ya?ml$/gi, '');
  const fault = at.at('namespace').value === undefined && namespaceSpec.safeParse(stem).error?.issues[0];
  if (fault) at.error(`the file's name cannot be the namespace, so set "namespace": ${fault.message}`);

  const written = at.at('schemas');
  const names = written.keys();
  const checked = written.entries().map(([name, entry]) => [name, readSchema(entry, names) ?? true] as const);
  const schemas = SchemaSet.of(Object.fromEntries(checked));
  for (const [name, entry] of written.entries()) verifyReferences(entry, { $ref: name }, schemas);
  return { file, spec, schemas, namespace: spec.namespace ?? stem };
}

export function linkApi(declaration: ApiDeclaration, at: Cursor, around: Surroundings): Api {
  const { file, namespace, spec, schemas } = declaration;
  around.rule(at.at('security'));
  const endpoints = at
    .at('endpoints')
    .entries()
    .flatMap(([key, entry]) => linkEndpoint(key, entry, declaration, around) ?? []);
  checkTogether(endpoints);

  let dispatch: Dispatch | undefined;
  return {
    file,
    namespace,
    spec,
    schemas,
    endpoints,
    title: spec.title ?? namespace,
    dispatch(call, path, host) {
      dispatch ??= dispatcher(endpoints, spec.cors);
      return dispatch(call, path, host);
    },
  };
}

function checkTogether(endpoints: readonly Endpoint[]): void {
  const reads = endpoints.filter(({ method }) => method === 'GET').map(({ key }) => key);
  const alike = new Map<string, Endpoint[]>();
  const operations = new Map<string, string>();
  for (const endpoint of endpoints) {
    const { at, key, spec, method, segments } = endpoint;
    // Only routes with the same plain segments in the same places can be ambiguous.
    const outline = [method, ...segments.map(({ texts, names }) => (names.length === 0 ? texts[0] : '*'))].join('/');
    const others = alike.get(outline) ?? [];
    const rival = others.find((other) => areAmbiguous(other, endpoint));
    if (rival) at.error(`"${rival.key}" answers the same requests`, 'key');
    alike.set(outline, [...others, endpoint]);

    const { operationId, purges = [] } = spec;
    const namesake = operationId && operations.get(operationId);
    if (namesake) at.at('operationId').error(`"${namesake}" has this operationId too`);
    if (operationId) operations.set(operationId, key);
    for (const [index, purged] of purges.entries()) {
      if (!reads.includes(purged)) at.at('purges', index).error(unknown('GET endpoint', purged, reads));
    }
  }
}

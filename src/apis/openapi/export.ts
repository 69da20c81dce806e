import { formatDuration } from '../../values/units.ts';
import type { Row } from '../../values/value.ts';
import type { Api } from '../api.ts';
import type { Endpoint } from '../endpoint.ts';
import type { ApiSpec, EndpointSpec } from '../spec.ts';
import { present, SETTING, unlessEmpty } from './document.ts';
import { Components } from './export/components.ts';
import { anyCredential, securitySchemes } from './export/own-parts.ts';
import { parametersOf, requestBodyOf } from './export/request.ts';
import { responsesOf } from './export/responses.ts';
import { operationIds } from './operation-id.ts';

export interface ExportOptions {
  /** Where the server is reached, without `/api/<namespace>`. */
  serverUrl: string;
  /** Makes it a caller's view: only these endpoints and what they use, and no roles, users or owner. */
  visible?: (endpoint: Endpoint) => boolean;
}

/** The API as an OpenAPI 3.1 document. */
export function exportApi(api: Api, { serverUrl, visible }: ExportOptions): Row {
  const { spec } = api;
  const shown = visible ? api.endpoints.filter((endpoint) => visible(endpoint)) : api.endpoints;
  const isWhole = shown.length === api.endpoints.length;
  const components = new Components(api.schemas);
  const ids = operationIds(api);

  const paths = new Map<string, Row>();
  for (const endpoint of shown) {
    const { summary, description, tags, deprecated } = endpoint.spec;
    const method = endpoint.method.toLowerCase();
    const place = ['paths', endpoint.path, method];
    const operation = present({
      operationId: ids.get(endpoint),
      summary,
      description,
      tags,
      deprecated,
      security: endpoint.settings.security === 'public' ? [] : anyCredential,
      parameters: unlessEmpty(parametersOf(endpoint, components, place)),
      requestBody: requestBodyOf(endpoint, components, place),
      ...responsesOf(endpoint, components, place),
      ...settingsOf(endpoint.spec, !visible),
    });
    paths.set(endpoint.path, { ...paths.get(endpoint.path), [method]: operation });
  }

  const usedTags = new Set(shown.flatMap((endpoint) => endpoint.spec.tags ?? []));
  const tags = (spec.tags ?? []).map((tag) => (typeof tag === 'string' ? { name: tag } : tag));
  const listed = new Map(
    tags.filter(({ name }) => isWhole || usedTags.has(name)).map((tag) => [tag.name, present(tag)]),
  );
  return present({
    openapi: '3.1.0',
    info: infoOf(api, !visible),
    servers: [{ url: `${serverUrl}/api/${api.namespace}` }],
    tags: unlessEmpty([...listed.values()]),
    ...settingsOf(spec, !visible),
    [`${SETTING}mcp`]: spec.mcp,
    paths: Object.fromEntries(paths),
    components: { ...components.gathered(isWhole ? 'all' : 'used'), securitySchemes },
  });
}

function infoOf({ title, spec }: Api, namesPeople: boolean): Row {
  const { version, summary, description, contact, license, owner } = spec;
  return present({
    title,
    version,
    summary,
    description,
    contact: contact && present(contact),
    // OpenAPI takes one or the other.
    license: license && present({ ...license, url: license.identifier === undefined ? license.url : undefined }),
    [`${SETTING}owner`]: namesPeople ? owner : undefined,
  });
}

/** As the API file writes them, on the same level. */
function settingsOf({ security, cache, async, timeout, rateLimit }: ApiSpec | EndpointSpec, namesPeople: boolean): Row {
  const rule = typeof security === 'object' ? present(security) : security;
  const settings = present({
    security: namesPeople ? rule : undefined,
    cache: typeof cache === 'number' ? formatDuration(cache) : cache,
    async: typeof async === 'object' ? { keep: formatDuration(async.keep) } : async,
    timeout: timeout === undefined ? undefined : formatDuration(timeout),
    rateLimit: rateLimit && { requests: rateLimit.requests, per: formatDuration(rateLimit.per) },
  });
  return Object.fromEntries(Object.entries(settings).map(([name, value]) => [SETTING + name, value]));
}

import { LRUCache } from 'lru-cache';
import { toJson } from '../../values/json.ts';
import type { Api } from '../api.ts';
import type { Reply } from '../call.ts';
import type { Endpoint } from '../endpoint.ts';
import { exportApi } from '../openapi/export.ts';

/** The server's root, seen from `/docs/<namespace>/openapi.json`. It holds under any host name or path prefix. */
const OWN_ROOT = '../..';
const KEPT_VIEWS = 16;

/** Exporting a large API takes long enough to matter, and anonymous callers may ask for it. */
const exported = new WeakMap<Api, LRUCache<string, Buffer>>();

export function visibleSpec(api: Api, visible: ReadonlySet<Endpoint>, serverUrl = OWN_ROOT): Reply {
  const views = exported.get(api) ?? new LRUCache<string, Buffer>({ max: KEPT_VIEWS });
  exported.set(api, views);
  const key = `${api.endpoints.map((endpoint) => Number(visible.has(endpoint))).join('')} ${serverUrl}`;
  const body =
    views.get(key) ?? Buffer.from(toJson(exportApi(api, { serverUrl, visible: (endpoint) => visible.has(endpoint) })));
  views.set(key, body);
  return { status: 200, headers: { 'content-type': 'application/json' }, body };
}

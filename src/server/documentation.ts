import type { Api } from '../apis/api.ts';
import { type Call, type Reply, withHeaders } from '../apis/call.ts';
import { loadAssets } from '../apis/documentation/assets.ts';
import { visibleTo } from '../apis/documentation/audience.ts';
import { page } from '../apis/documentation/page.ts';
import { visibleSpec } from '../apis/documentation/visible-spec.ts';
import { compress } from '../apis/negotiate.ts';
import { problem } from '../apis/problem-document.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Route } from './route.ts';

const ROOT = '/docs/';

export const documentation: Route = async (call, runtime) => compress(await answer(call, runtime), call);

async function answer(call: Call, runtime: Runtime): Promise<Reply> {
  const path = call.path.slice(ROOT.length);
  const [, namespace = '', rest] = /^([^/]+)(\/|\/openapi\.json)?$/.exec(path) ?? [];
  const api = runtime.revision.apis.get(namespace);
  if (!api) {
    const asset = Object.values(await loadAssets())
      .flat()
      .find((asset) => asset.path === path);
    return asset?.reply ?? problem(404, `there is no documentation here; an API's is at ${ROOT}<namespace>`);
  }
  if (rest === '/') return { status: 308, headers: { location: `../${namespace}` }, body: null };
  const reply = await (rest ? spec : shell)(call, api, runtime);
  const isPersonal = call.header('authorization') !== undefined;
  return withHeaders(reply, { 'cache-control': isPersonal ? 'private' : 'no-cache', vary: 'authorization' });
}

async function spec(call: Call, api: Api, runtime: Runtime): Promise<Reply> {
  const visible = await visibleTo(call, api, api.endpoints, runtime);
  if (visible instanceof Set) return visibleSpec(api, visible, runtime.settings.server.url);
  return call.header('x-requested-with') ? withoutDialog(visible) : visible;
}

/** A refused caller gets the page too, with the refusal's status: it is where a person signs in. */
async function shell(call: Call, api: Api, runtime: Runtime): Promise<Reply> {
  const visible = await visibleTo(call, api, api.endpoints, runtime);
  const reply = page(await loadAssets(), runtime.settings.server.url);
  return visible instanceof Set ? reply : withoutDialog({ ...withHeaders(visible, reply.headers), body: reply.body });
}

/** A browser answers a Basic challenge with a dialog of its own. */
function withoutDialog(reply: Reply): Reply {
  return reply.status === 401 ? withHeaders(reply, { 'www-authenticate': 'Bearer realm="millrace"' }) : reply;
}

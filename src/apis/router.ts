import { RegExpRouter } from 'hono/router/reg-exp-router';
import { SmartRouter } from 'hono/router/smart-router';
import { TrieRouter } from 'hono/router/trie-router';
import { compileCors } from '../access/cors.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import { type Call, type Host, type Reply, withHeaders } from './call.ts';
import type { Endpoint } from './endpoint.ts';
import { type Handler, handlerOf } from './handler.ts';
import { problem } from './problem-document.ts';
import { bySpecificity, fitter, routerPattern } from './route.ts';
import type { ApiSpec } from './spec.ts';

/** Answers a call to an API. `path` is the part after the namespace. */
export type Dispatch = (call: Call, path: string, host: Host) => Maybe<Reply>;

interface Target {
  endpoint: Endpoint;
  fit: ReturnType<typeof fitter>;
  handle?: Handler;
}

export function dispatcher(endpoints: readonly Endpoint[], corsSpec: ApiSpec['cors']): Dispatch {
  const router = new SmartRouter<Target>({ routers: [new RegExpRouter(), new TrieRouter()] });
  // An endpoint's own HEAD stands before the GET that would answer for it.
  const headFirst = (a: Endpoint, b: Endpoint) => Number(b.method === 'HEAD') - Number(a.method === 'HEAD');
  for (const endpoint of endpoints.toSorted((a, b) => bySpecificity(a, b) || headFirst(a, b))) {
    router.add('ALL', routerPattern(endpoint), { endpoint, fit: fitter(endpoint) });
  }
  const cors = corsSpec && compileCors(corsSpec);

  const route: Dispatch = (call, path, host) => {
    const [targets] = router.match('ALL', path);
    for (const [target] of targets) {
      const { method } = target.endpoint;
      const values = (method === call.method || (method === 'GET' && call.method === 'HEAD')) && target.fit(path);
      if (!values) continue;
      call.endpoint = target.endpoint;
      target.handle ??= handlerOf(target.endpoint);
      return target.handle(call, values, host);
    }
    const allowed = new Set<string>(targets.flatMap(([{ endpoint, fit }]) => (fit(path) ? endpoint.method : [])));
    if (allowed.size === 0) return problem(404, 'this API has no endpoint at this path');
    if (allowed.has('GET')) allowed.add('HEAD');
    const allow = [...allowed].join(', ');
    const origin = call.header('origin');
    if (cors && origin && call.method === 'OPTIONS') {
      const headers = cors.preflight(origin, [...allowed], call.header('access-control-request-headers'));
      return { status: 204, headers: { allow, ...headers }, body: null };
    }
    return withHeaders(problem(405, `this path takes ${allow}`), { allow });
  };
  if (!cors) return route;

  return (call, path, host) =>
    andThen(route(call, path, host), (reply) => {
      if (reply.status === 204 && call.method === 'OPTIONS') return reply;
      const headers = cors.headers(call.header('origin'));
      const vary = [reply.headers.vary, headers.vary].filter(Boolean).join(', ');
      return withHeaders(reply, vary ? { ...headers, vary } : headers);
    });
}

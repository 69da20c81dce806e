import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { getPath } from 'hono/utils/url';
import { clientAddress } from '../access/address.ts';
import { type Call, type Reply, withHeaders } from '../apis/call.ts';
import { problem } from '../apis/problem-document.ts';
import { failureReply } from '../apis/reply.ts';
import { answerTicket } from '../apis/tickets.ts';
import type { ServerState } from '../management/api.ts';
import { RunFailure } from '../pipeline/failure.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Exchange } from './exchange.ts';
import type { ServerLog } from './log.ts';
import type { Reconciler } from './reconciler.ts';
import type { Bindings, Route } from './route.ts';
import type { Traffic } from './traffic.ts';
import { atEndOfTurn } from './turn.ts';

const API_ROOT = '/api/';
const CLOSE = { connection: 'close' };

function toApi(call: Call, runtime: Runtime): Maybe<Reply> {
  const { path } = call;
  const { apis } = runtime.revision;
  const end = path.indexOf('/', API_ROOT.length);
  const namespace = path.slice(API_ROOT.length, end < 0 ? undefined : end);
  const api = apis.get(namespace);
  if (api) return api.dispatch(call, end < 0 ? '/' : path.slice(end), runtime);
  if (namespace === 'status' || namespace === 'result')
    return answerTicket(call, namespace, path.slice(end + 1), runtime, apis);
  return problem(404, 'there is no API with this namespace');
}

/** A route whose code loads with its first request. */
function lazily(load: () => Promise<Route>): Route {
  let route: Route | undefined;
  return (call, runtime, context) => {
    if (route) return route(call, runtime, context);
    return load().then((loaded) => {
      route = loaded;
      return route(call, runtime, context);
    });
  };
}

/** Every route of the server. It is built once; each request takes the runtime that is current when it arrives. */
export function makeApp(reconciler: Reconciler, traffic: Traffic, log: ServerLog, state: ServerState) {
  const addresses = new WeakMap<Runtime, (request: IncomingMessage) => string>();
  function addressOf(request: IncomingMessage): string {
    const { runtime } = reconciler;
    const read = addresses.get(runtime) ?? clientAddress(runtime.settings.server.trustProxy);
    addresses.set(runtime, read);
    return read(request);
  }

  function send(exchange: Exchange, reply: Reply): Response {
    return exchange.send(traffic.isDraining ? withHeaders(reply, CLOSE) : reply, (cut) => {
      const milliseconds = performance.now() - exchange.started;
      log.request(exchange, reply.status, milliseconds, cut);
      state.metrics.observe(exchange, reply.status, milliseconds, reply.headers['x-cache']);
    });
  }

  function answer<Given>(
    { incoming, outgoing }: HttpBindings,
    path: string,
    route: (call: Call, runtime: Runtime, given: Given) => Maybe<Reply>,
    given: Given,
  ): Maybe<Response> {
    const exchange = new Exchange(incoming, outgoing, path, addressOf);
    traffic.note(outgoing);
    let reply: Maybe<Reply>;
    try {
      reply = route(exchange, reconciler.runtime, given);
    } catch (error) {
      reply = Promise.reject(error);
    }
    if (!(reply instanceof Promise)) return send(exchange, reply);
    const pending = reply;
    return new Promise<Response>((resolve) => {
      const later = (ready: Reply) => atEndOfTurn(() => resolve(send(exchange, ready)));
      pending.then(later, (error) => later(failureReply(exchange.endpoint, RunFailure.from(error), log)));
    });
  }
  const serve = (route: Route) => (context: Context<Bindings>) => answer(context.env, context.req.path, route, context);

  const management = serve(
    lazily(async () => {
      const { manage } = await import('../management/api.ts');
      return (call, runtime) => manage(call, runtime, state);
    }),
  );
  const app = new Hono<Bindings>()
    .on('ALL', ['/fmeapiv4/*', '/fmerest/v3/*', '/fmeinfo/*', '/metrics'], management)
    .get('/docs/*', serve(lazily(async () => (await import('./documentation.ts')).documentation)))
    .all('/mcp/:namespace', serve(lazily(async () => (await import('./mcp.ts')).mcp)))
    .all('/hooks/:automation/:trigger', serve(lazily(async () => (await import('./hooks.ts')).hooks)))
    .get('/healthz', (context) => context.json({ status: 'ok' }))
    .get('/readyz', (context) =>
      traffic.isDraining ? context.json({ status: 'stopping' }, 503) : context.json({ status: 'ok' }),
    )
    .notFound(serve(() => problem(404, `nothing is served at this path; APIs are under ${API_ROOT}<namespace>`)));

  return (request: Request, env: unknown): Maybe<Response> => {
    // The server speaks HTTP/1.1 only.
    const sockets = env as HttpBindings;
    const path = getPath(request);
    // An API has a router of its own, so its requests need not pass through two.
    return path.startsWith(API_ROOT) ? answer(sockets, path, toApi, undefined) : app.fetch(request, sockets);
  };
}

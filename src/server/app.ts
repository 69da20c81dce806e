import type { IncomingMessage } from 'node:http';
import { type Context, Hono } from 'hono';
import { clientAddress } from '../access/address.ts';
import { type Call, type Reply, withHeaders } from '../apis/call.ts';
import { problem } from '../apis/problem-document.ts';
import { failureReply } from '../apis/reply.ts';
import { RunFailure } from '../pipeline/failure.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Exchange } from './exchange.ts';
import type { ServerLog } from './log.ts';
import type { Reconciler } from './reconciler.ts';
import type { Bindings, Route } from './route.ts';
import type { Traffic } from './traffic.ts';

const API_ROOT = '/api/';
const CLOSE = { connection: 'close' };

let outbox: (() => void)[] = [];

/** Answers that were worked out in one turn of the event loop leave together, which halves the kernel's work for each. */
function atEndOfTurn(send: () => void): void {
  if (outbox.push(send) > 1) return;
  setImmediate(() => {
    const due = outbox;
    outbox = [];
    for (const one of due) one();
  });
}

function toApi(call: Call, runtime: Runtime): Maybe<Reply> {
  const end = call.path.indexOf('/', API_ROOT.length);
  const api = runtime.revision.apis.get(call.path.slice(API_ROOT.length, end < 0 ? undefined : end));
  return api
    ? api.dispatch(call, end < 0 ? '/' : call.path.slice(end), runtime)
    : problem(404, 'there is no API with this namespace');
}

/** Every route of the server. It is built once; each request takes the runtime that is current when it arrives. */
export function makeApp(reconciler: Reconciler, traffic: Traffic, log: ServerLog): Hono<Bindings> {
  const addresses = new WeakMap<Runtime, (request: IncomingMessage) => string>();
  function addressOf(request: IncomingMessage): string {
    const { runtime } = reconciler;
    const read = addresses.get(runtime) ?? clientAddress(runtime.settings.server.trustProxy);
    addresses.set(runtime, read);
    return read(request);
  }

  function send(exchange: Exchange, reply: Reply): Response {
    return exchange.send(traffic.isDraining ? withHeaders(reply, CLOSE) : reply, (cut) => {
      log.request(exchange, reply.status, performance.now() - exchange.started, cut);
    });
  }

  const serve = (route: Route) => (context: Context<Bindings>) => {
    const { incoming, outgoing } = context.env;
    const exchange = new Exchange(incoming, outgoing, context.req.path, addressOf);
    traffic.note(outgoing);
    let reply: Maybe<Reply>;
    try {
      reply = route(exchange, reconciler.runtime, context);
    } catch (error) {
      reply = Promise.reject(error);
    }
    if (!(reply instanceof Promise)) return send(exchange, reply);
    const pending = reply;
    return new Promise<Response>((resolve) => {
      const later = (ready: Reply) => atEndOfTurn(() => resolve(send(exchange, ready)));
      pending.then(later, (error) => later(failureReply(exchange.endpoint, RunFailure.from(error), log)));
    });
  };

  return new Hono<Bindings>()
    .all(`${API_ROOT}*`, serve(toApi))
    .get(
      '/docs/*',
      serve(async (...asked) => (await import('./documentation.ts')).documentation(...asked)),
    )
    .all(
      '/mcp/:namespace',
      serve(async (...asked) => (await import('./mcp.ts')).mcp(...asked)),
    )
    .get('/healthz', (context) => context.json({ status: 'ok' }))
    .get('/readyz', (context) =>
      traffic.isDraining ? context.json({ status: 'stopping' }, 503) : context.json({ status: 'ok' }),
    )
    .notFound(serve(() => problem(404, `nothing is served at this path; APIs are under ${API_ROOT}<namespace>`)));
}

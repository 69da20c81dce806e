import { TrieRouter } from 'hono/router/trie-router';
import type { Identity } from '../access/gate.ts';
import type { Security } from '../access/spec.ts';
import { type Call, type Reply, withHeaders } from '../apis/call.ts';
import { identify, refusalFor } from '../apis/guard.ts';
import { problem } from '../apis/problem-document.ts';
import { failureReply } from '../apis/reply.ts';
import { bySpecificity, fitter, routerPattern } from '../apis/route.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { DataError, type FieldError } from '../values/data-error.ts';
import type { ServerState } from './operations/operation.ts';
import { jsonReply, type RestCall } from './rest/definition.ts';
import { routeOf } from './rest/request.ts';
import { rootCalls } from './rest/server.ts';
import { V3, v3Calls } from './rest/v3.ts';
import { V4, v4Calls } from './rest/v4.ts';

export type { ServerState };

function mount(prefix: string, calls: readonly RestCall[]) {
  return calls.map(({ route: { method, path }, role, handle }) => {
    const route = routeOf(`${method} ${prefix}${path}`);
    const rule: Security = role === 'public' ? role : { roles: [role] };
    return { route, rule, handle, fit: fitter(route) };
  });
}

const targets = [...mount(V4, v4Calls), ...mount(V3, v3Calls), ...mount('', rootCalls)];
type Target = (typeof targets)[number];

const router = new TrieRouter<Target>();
for (const target of targets.toSorted((a, b) => bySpecificity(a.route, b.route))) {
  router.add('ALL', routerPattern(target.route), target);
}

/** Whoever may call nothing does not learn which calls there are. */
const ANY_ROLE: Security = { roles: ['viewer'] };

/** Answers a request to the management API, or for `/metrics`. */
export function manage(call: Call, runtime: Runtime, server: ServerState): Maybe<Reply> {
  const atPath = router.match('ALL', call.path)[0].map(([target]) => target);
  const method = call.method === 'HEAD' ? 'GET' : call.method;
  const target = atPath.find(({ route }) => route.method === method);

  function answer(identity?: Identity): Maybe<Reply> {
    const refusal = identity && (refusalFor(target?.rule ?? ANY_ROLE, identity) ?? forgery(call));
    if (refusal) return restated(refusal);
    const values = target?.fit(call.path);
    if (!target || !values) return restated(noSuchCall(target ? [] : atPath));
    return target.handle({ user: call.user, runtime, server, store: runtime.work.store }, call, values);
  }

  const failed = (error: unknown) => restated(failureReply(undefined, failureOf(error), runtime.services.log));
  try {
    const reply = target?.rule === 'public' ? answer() : andThen(identify(call, runtime), answer);
    return reply instanceof Promise ? reply.catch(failed) : reply;
  } catch (error) {
    return failed(error);
  }
}

/** A browser adds a Basic credential that it remembers to a form on any other site. */
function forgery(call: Call): Reply | undefined {
  const isForeign = call.method !== 'GET' && call.header('sec-fetch-site')?.endsWith('-site');
  return isForeign ? problem(403, 'a page of another site cannot make this call') : undefined;
}

function noSuchCall(atPath: readonly Target[]): Reply {
  if (atPath.length === 0) return problem(404, `there is no such call; ${V4}/openapi.json lists them`);
  const allow = [...new Set(atPath.map(({ route }) => route.method))].join(', ');
  return withHeaders(problem(405, `this path takes ${allow}`), { allow });
}

function failureOf(error: unknown): RunFailure {
  const isAway = error instanceof DataError && error.code === 'unavailable' && !error.disclosure;
  return RunFailure.from(isAway ? new DataError('unavailable', error.message, { status: 503 }) : error);
}

/** Turns a problem document, as the guards of all APIs make it, into FME's shape of an error. */
function restated({ status, headers, body }: Reply): Reply {
  const {
    detail,
    errors = [],
    instance,
  }: { detail: string; errors?: FieldError[]; instance?: string } = JSON.parse(String(body));
  const details = { ...Object.fromEntries(errors.map(({ field, message }) => [field, message])), instance };
  const reply = jsonReply(status, { message: detail, details });
  return { ...reply, headers: { ...headers, ...reply.headers } };
}

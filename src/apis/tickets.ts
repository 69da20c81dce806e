import { compileCors } from '../access/cors.ts';
import { hasRole } from '../access/rule.ts';
import type { Api } from './api.ts';
import { type Call, type Host, type Reply, withHeaders } from './call.ts';
import { identify, refusalFor } from './guard.ts';
import { compress } from './negotiate.ts';
import { problem } from './problem-document.ts';
import { resultOfUnfinished, resultReply, statusReply } from './queued.ts';

/** `/api/status/<id>` and `/api/result/<id>`. Only the submitter and admins can tell that a ticket exists. */
export async function answerTicket(
  call: Call,
  part: string,
  id: string,
  host: Host,
  apis: ReadonlyMap<string, Api>,
): Promise<Reply> {
  const ticket = /^[\da-f]{32}$/.test(id) ? await host.work.store.ticket(id) : undefined;
  const spec = apis.get(ticket?.job.sourceID ?? '')?.spec.cors;
  const cors = spec && compileCors(spec);
  const origin = call.header('origin');
  if (call.method === 'OPTIONS' && cors && origin) {
    return {
      status: 204,
      headers: cors.preflight(origin, ['GET'], call.header('access-control-request-headers')),
      body: null,
    };
  }
  if (call.method !== 'GET' && call.method !== 'HEAD') {
    return withHeaders(problem(405, 'this path takes GET, HEAD'), { allow: 'GET, HEAD' });
  }

  const identity = await identify(call, host);
  const refusal = refusalFor('authenticated', identity);
  const isTheirs =
    ticket?.owner === null || (identity.user && (identity.key === ticket?.owner || hasRole(identity.user, 'admin')));
  if (!ticket || !isTheirs) {
    return refusal && refusal.status !== 401
      ? refusal
      : problem(404, 'you have no request with this id, or its result has expired');
  }
  const { job } = ticket;
  // A job whose end could not be recorded in full has no result, and its caller must not poll for ever.
  const result = ticket.result ?? (job.timeFinished === null ? undefined : resultOfUnfinished({ job, ending: job }));
  const reply =
    part === 'result' && result
      ? await compress(withHeaders(resultReply(result, host.work.store.blobs), { 'cache-control': 'private' }), call)
      : statusReply(part === 'result' ? 202 : 200, id, job, call, host);
  return cors ? withHeaders(reply, cors.headers(origin)) : reply;
}

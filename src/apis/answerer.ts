import { Readable } from 'node:stream';
import { RunFailure } from '../pipeline/failure.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import { toJson } from '../values/json.ts';
import type { Row } from '../values/value.ts';
import type { Submission } from '../workspaces/submission.ts';
import type { Body } from './body.ts';
import type { Call, Host, Reply } from './call.ts';
import type { Endpoint } from './endpoint.ts';
import { acceptedFormat } from './negotiate.ts';
import { accept, awaitJob } from './queued.ts';
import { failureReply, replier } from './reply.ts';
import type { Responder } from './responder.ts';

/** `values` is what the endpoint's responder made of the request. */
type Answerer = (call: Call, values: Row, body: Body, host: Host) => Maybe<Reply>;

/** Decides where a valid request is answered: from the cache, in this process, or by a job. */
export function answerer(endpoint: Endpoint, responder: Responder): Answerer {
  const { namespace, key, method, settings, workspace } = endpoint;
  const toReply = replier(endpoint);
  const formatFor = workspace ? acceptedFormat : () => undefined;
  const timeoutOn = (host: Host) => settings.timeout ?? host.services.limits.job;
  let constant: Reply | undefined;

  function submission(call: Call, params: Row, { input, uploads }: Body, host: Host): Submission {
    const source = { type: 'dataVirtualization', namespace, endpoint: key, format: formatFor(call)?.name } as const;
    const user = call.user?.name ?? null;
    return {
      workspace: workspace?.name ?? '',
      params,
      input,
      uploads,
      queue: settings.queue,
      source,
      user,
      timeout: timeoutOn(host),
    };
  }

  function byJob(replying: Promise<Reply>, body: Body, host: Host): Promise<Reply> {
    return replying
      .catch((error) => failureReply(endpoint, RunFailure.from(error), host.services.log))
      .finally(() => body.uploads?.discard());
  }

  function produce(call: Call, values: Row, body: Body, host: Host, onGone: Call['onGone'], hold?: number) {
    if (constant && !host.checkResponses) return constant;
    if (workspace && (settings.queue !== undefined || host.work.needsEngine(workspace.name))) {
      return byJob(awaitJob(submission(call, values, body, host), onGone, host), body, host);
    }
    const started = host.services.clock();
    return andThen(responder.answer(values, { body, timeout: timeoutOn(host), onGone, hold }, host), (outcome) => {
      const reply = toReply(outcome, formatFor(call), host);
      if (responder.constant && !host.checkResponses) constant = reply;
      const record = (failure: RunFailure) =>
        isFault(failure) && host.work.recordFailure(submission(call, values, body, host), failure, started);
      if (workspace && !outcome.ok) record(outcome.failure);
      else if (workspace && reply.body instanceof Readable)
        reply.body.once('error', (error) => error instanceof RunFailure && record(error));
      return reply;
    });
  }

  if (settings.async) {
    const { keep } = settings.async;
    return (call, values, body, host) =>
      byJob(accept(call, submission(call, values, body, host), keep, host), body, host);
  }
  if (settings.cache) {
    return (call, values, body, host) => {
      const variant = `${host.fingerprint(endpoint)}${formatFor(call)?.name ?? ''}${toJson(values)}`;
      const hold = host.cache.maxEntryBytes;
      return host.cache.answer(endpoint, variant, call, (onGone) => produce(call, values, body, host, onGone, hold));
    };
  }
  const direct: Answerer = (call, values, body, host) => produce(call, values, body, host, (stop) => call.onGone(stop));
  if (method === 'GET' || method === 'HEAD') return direct;

  return (call, values, body, host) =>
    andThen(direct(call, values, body, host), (reply) => {
      if (reply.status >= 400) return reply;
      // A streamed answer begins before its run has written anything.
      if (reply.body instanceof Readable) reply.body.once('close', () => purgeAfter(endpoint, host));
      else purgeAfter(endpoint, host);
      return reply;
    });
}

/** A refusal of the request, or of one run too many, is no failure of the workspace. */
function isFault({ disclosure, site }: RunFailure): boolean {
  const status = disclosure?.status ?? 500;
  return status >= 500 && (status !== 503 || site !== undefined);
}

/** Empties the caches that a successful write to this endpoint outdates. */
export function purgeAfter({ namespace, spec: { purges } }: Endpoint, { cache }: Pick<Host, 'cache'>): void {
  if (!purges) cache.purge(namespace);
  else for (const key of purges) cache.purge(namespace, key);
}

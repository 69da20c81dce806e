import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Format } from '../formats/format.ts';
import { formatOfMediaType } from '../formats/formats.ts';
import type { Answer, Outcome } from '../pipeline/answer.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { render } from '../pipeline/render.ts';
import type { Log } from '../pipeline/services.ts';
import { type Host, type Reply, withHeaders } from './call.ts';
import type { Endpoint } from './endpoint.ts';
import { essence } from './media-type.ts';
import { problem } from './problem-document.ts';
import { declaredFor, responseChecker } from './responses.ts';

/** What a browser would run scripts in. */
const activeContent = /html|xml/i;

/** Gives the one function that turns an endpoint's outcomes into replies. */
export function replier(
  endpoint: Endpoint,
): (outcome: Outcome, wanted: Format | undefined, host: Pick<Host, 'services' | 'checkResponses'>) => Reply {
  const { settings, responder } = endpoint;
  const isPersonal = settings.security !== 'public' || responder?.use.reads('user') || responder?.use.reads('headers');
  const check = responseChecker(endpoint);
  const fixed = new Map<string, Record<string, string>>();
  const varying = new Map<string, Record<string, string>>();

  /** Most answers set no header of their own, so they share these. */
  function usualHeaders(contentType: string, negotiated: boolean): Record<string, string> {
    const known = negotiated ? varying : fixed;
    let headers = known.get(contentType);
    if (headers) return headers;
    headers = {
      ...(contentType && { 'content-type': contentType }),
      ...(negotiated && { vary: 'accept' }),
      ...(isPersonal && { 'cache-control': 'private' }),
    };
    known.set(contentType, headers);
    return headers;
  }

  function toReply(answer: Answer, wanted: Format | undefined, log: Log): Reply {
    const { status, content } = answer;
    const declared = declaredFor(endpoint, status)?.contentType?.find((type) => !type.includes('*'));
    const negotiated = endpoint.workspace !== undefined && status < 300 && !answer.format && content !== undefined;
    const declaredFormat = declared === undefined ? undefined : formatOfMediaType(essence(declared));
    const isText = content && 'value' in content && typeof content.value === 'string' && !answer.format;
    const settled = isText && declaredFormat?.name === 'json' ? { ...answer, format: declaredFormat } : answer;
    const isBodiless = status === 204 || status === 205 || status === 304;
    if (isBodiless) discard(answer);
    const rendered = isBodiless ? undefined : render(settled, (negotiated && wanted) || declaredFormat);
    const isAsDeclared = declared !== undefined && (isText || declaredFormat === rendered?.format);
    const contentType = rendered ? (isAsDeclared ? withCharset(declared) : rendered.contentType) : '';
    const body = rendered?.body ?? null;
    if (body instanceof Readable) body.once('error', (error) => report(endpoint, RunFailure.from(error), log));

    const usual: Reply = { status, headers: usualHeaders(contentType, negotiated && !isText), body };
    const reply = answer.headers ? withHeaders(usual, answer.headers) : usual;
    const isActive =
      isText && activeContent.test(reply.headers['content-type'] ?? '') && !reply.headers['content-security-policy'];
    return isActive ? withHeaders(reply, { 'content-security-policy': 'sandbox' }) : reply;
  }

  return (outcome, wanted, { services: { log }, checkResponses }) => {
    if (!outcome.ok) return failureReply(endpoint, outcome.failure, log);
    try {
      const answer = checkResponses ? check(outcome.answer) : outcome.answer;
      return toReply(answer, wanted, log);
    } catch (error) {
      discard(outcome.answer);
      return failureReply(endpoint, RunFailure.from(error), log);
    }
  };
}

/** A run that streams its answer waits until it is read or destroyed. */
function discard({ content }: Answer): void {
  if (content && 'batches' in content) content.batches.destroy();
}

function withCharset(type: string): string {
  return type.startsWith('text/') && !type.includes(';') ? `${type}; charset=utf-8` : type;
}

/** The caller learns only what the failure discloses. The rest is in the log, under the id that the reply gives. */
export function failureReply(endpoint: Endpoint | undefined, failure: RunFailure, log: Log): Reply {
  const { status = 500, errors } = failure.disclosure ?? {};
  if (status < 500) return problem(status, failure.message, { errors });
  if (status === 503 && !failure.site) return withHeaders(problem(status, failure.message), { 'retry-after': '1' });
  const detail = failure.disclosure ? failure.message : "the request could not be answered; the server's log says why";
  return problem(status, detail, { instance: report(endpoint, failure, log) });
}

function report(endpoint: Endpoint | undefined, failure: RunFailure, log: Log): string {
  const instance = `urn:uuid:${randomUUID()}`;
  if (failure.disclosure?.status === 499) return instance;
  const where = endpoint && { api: endpoint.namespace, endpoint: endpoint.key };
  log.write('error', failure.describe(), { ...where, code: failure.code, instance, ...failure.trace() });
  return instance;
}

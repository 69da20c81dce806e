import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type HttpReply, type HttpRequest, readAhead, Sockets } from '../../../connections/http/exchange.ts';
import type { HttpService } from '../../../connections/http/http.ts';
import { refusal } from '../../../connections/http/status.ts';
import { isPassing, patiently } from '../../../connections/waiting.ts';
import type { Run } from '../../../pipeline/run.ts';
import { DataError, invalid } from '../../../values/data-error.ts';
import { formatDuration, formatSize } from '../../../values/units.ts';
import { isPermitted } from './hosts.ts';
import type { HttpOptions } from './options.ts';

/** A successful reply. If it is not whole, the rest follows `bytes` in `body`. */
export interface Received extends HttpReply {
  bytes: Buffer;
  isWhole: boolean;
}

/** A reply up to this size is read within its try, so that one cut short can be tried again. */
const READ_AHEAD = 2 ** 20;
const REDIRECTS = 10;
const redirects = [301, 302, 303, 307, 308];

/** For steps without a connection. Idle sockets close by themselves, and keep no process alive. */
const commonSockets = new Sockets();

export const isRepeatable = (method: string) => method !== 'POST' && method !== 'PATCH';

/** Makes the calls of one step in one run: tries, redirects and time-outs. None of them outlives the run. */
export class Caller {
  readonly #run: Run;
  readonly #options: Pick<HttpOptions, 'timeout' | 'retry' | 'allow'>;
  readonly #service: HttpService | undefined;
  readonly #active = new Set<AbortController>();

  constructor(run: Run, options: HttpOptions, service: HttpService | undefined) {
    this.#run = run;
    this.#options = options;
    this.#service = service;
    const { signal } = run.deadline;
    const stop = () => {
      signal.removeEventListener('abort', stop);
      for (const call of this.#active) call.abort(signal.reason);
    };
    setMaxListeners(0, signal);
    signal.addEventListener('abort', stop);
    run.onEnd(stop);
  }

  get base(): URL | undefined {
    return this.#service?.base();
  }

  /** `home` is the origin that the step itself names. Unless `whole`, a long reply must be read on or discarded. */
  async call(request: HttpRequest, home: URL | undefined, whole: boolean): Promise<Received> {
    const { attempts = 1, delay = 0, backoff = 1 } = this.#options.retry ?? {};
    const { idleUpstream } = this.#run.services.limits;
    const mayRepeat = isRepeatable(request.method) || 'idempotency-key' in request.headers;
    for (let attempt = 1; ; attempt++) {
      let asked = 0;
      try {
        const reply = await this.#try(request, home, whole);
        if (reply.status < 300) return reply;
        asked = retryAfter(reply.header('retry-after'), this.#run.services.clock());
        throw refusal(this.#who(reply.url), reply.status);
      } catch (error) {
        if (attempt >= attempts || !mayRepeat || !isPassing(error) || asked > idleUpstream) throw error;
      }
      // Calls that failed together must not come back together.
      const pause = Math.min(delay * backoff ** (attempt - 1), Math.max(delay, idleUpstream)) * (1 + Math.random() / 4);
      await this.#pause(Math.max(asked, pause));
    }
  }

  async #pause(time: number): Promise<void> {
    const call = this.#begin();
    const { signal } = call;
    await sleep(time, undefined, { signal }).catch(() => signal.throwIfAborted());
    this.#active.delete(call);
  }

  #begin(): AbortController {
    this.#run.deadline.signal.throwIfAborted();
    const call = new AbortController();
    this.#active.add(call);
    return call;
  }

  async #try(request: HttpRequest, home: URL | undefined, whole: boolean): Promise<Received> {
    const { limits } = this.#run.services;
    const { timeout = limits.idleUpstream } = this.#options;
    const who = this.#who(request.url);
    const call = this.#begin();
    const discard = () => {
      this.#active.delete(call);
      call.abort();
    };
    const receive = async (): Promise<Received> => {
      const reply = await this.#follow(request, home, call.signal, timeout);
      if (reply.status >= 300 || reply.status === 204 || request.method === 'HEAD') {
        reply.discard();
        return { ...reply, bytes: Buffer.alloc(0), isWhole: true };
      }
      const ahead = await readAhead(reply, whole ? limits.record : READ_AHEAD);
      if (ahead.isWhole || !whole) return { ...reply, ...ahead, discard };
      throw invalid(`the reply of ${who} is larger than ${formatSize(limits.record)} (limits.record)`);
    };
    const setting = this.#options.timeout ? 'timeout' : 'limits.idleUpstream';
    const late = () => new DataError('timeout', `${who} did not answer within ${formatDuration(timeout)} (${setting})`);
    try {
      const received = await patiently(receive(), { timeout, signal: call.signal, late, giveUp() {} });
      if (received.isWhole) this.#active.delete(call);
      return received;
    } catch (error) {
      discard();
      throw error;
    }
  }

  async #follow(first: HttpRequest, home: URL | undefined, signal: AbortSignal, timeout: number): Promise<HttpReply> {
    const origins = [home, this.base].filter((origin) => origin !== undefined);
    let request = first;
    for (let hop = 0; hop <= REDIRECTS; hop++) {
      if (!isPermitted(request.url, origins, this.#options.allow)) {
        throw new DataError(
          'forbidden',
          `${hop > 0 ? 'a redirect' : 'the URL'} leads to a host that "allow" does not list`,
        );
      }
      const terms = { who: this.#who(request.url), limits: this.#run.services.limits, signal, timeout };
      const reply = await (this.#service ?? commonSockets).exchange(request, terms);
      const location = redirects.includes(reply.status) ? reply.header('location') : undefined;
      if (location === undefined) return reply;
      reply.discard();
      request = movedTo(request, location, request.url);
      if (reply.status === 303 || (reply.status < 303 && request.method === 'POST')) request = asGet(request);
    }
    throw new DataError('failed', `${this.#who(first.url)} redirected more than ${REDIRECTS} times`);
  }

  #who(url: URL): string {
    return this.#service && url.origin === this.base?.origin ? this.#service.who : url.host;
  }
}

/** The request, sent where a reply pointed. Any header may be a credential, so only harmless ones cross origins. */
export function movedTo(request: HttpRequest, link: string, from: URL): HttpRequest {
  if (!URL.canParse(link, from.href)) throw invalid('the reply points to something that is not a URL');
  const url = new URL(link, from);
  if (url.origin === request.url.origin) return { ...request, url };
  const headers = Object.entries(request.headers).filter(([name]) =>
    /^(?:accept|accept-language|content-type)$/.test(name),
  );
  return { ...request, url, headers: Object.fromEntries(headers) };
}

function asGet({ method, url, headers: { 'content-type': _, ...headers } }: HttpRequest): HttpRequest {
  return { method: method === 'HEAD' ? method : 'GET', url, headers };
}

/** In milliseconds. The header holds seconds, or a date. */
function retryAfter(header: string | undefined, now: number): number {
  if (header === undefined) return 0;
  return (/^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now) || 0;
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { User } from '../access/rule.ts';
import type { Call, Reply } from '../apis/call.ts';
import type { Endpoint } from '../apis/endpoint.ts';

/** A request on a socket, and the way back. */
export class Exchange implements Call {
  readonly method: string;
  readonly path: string;
  readonly body: IncomingMessage;
  readonly outgoing: ServerResponse;
  readonly started = performance.now();
  endpoint: Endpoint | undefined = undefined;
  user: User | null = null;
  readonly #addressOf: (request: IncomingMessage) => string;

  constructor(
    incoming: IncomingMessage,
    outgoing: ServerResponse,
    path: string,
    addressOf: (request: IncomingMessage) => string,
  ) {
    this.method = incoming.method ?? 'GET';
    this.path = path;
    this.body = incoming;
    this.outgoing = outgoing;
    this.#addressOf = addressOf;
  }

  get search(): string {
    const url = this.body.url ?? '';
    const start = url.indexOf('?');
    return start < 0 ? '' : url.slice(start + 1);
  }

  header(name: string): string | undefined {
    const value = this.body.headers[name];
    return typeof value === 'string' ? value : undefined;
  }

  address(): string {
    return this.#addressOf(this.body);
  }

  onGone(listener: () => void): void {
    const { outgoing } = this;
    if (outgoing.destroyed) queueMicrotask(listener);
    else outgoing.on('close', () => outgoing.writableFinished || listener());
  }

  /** `onEnd` is told when a streamed body has been sent, or cut off. Any other counts as sent at once. */
  send({ status, headers, body }: Reply, onEnd: (cut: boolean) => void): Response {
    if (body instanceof Readable) {
      if (this.method !== 'HEAD') return this.#stream(status, headers, body, onEnd);
      body.destroy();
    }
    onEnd(false);
    if (body === null || body instanceof Readable) return new Response(null, { status, headers });
    if (this.method !== 'HEAD') return new Response(body, { status, headers });
    return new Response(null, { status, headers: { ...headers, 'content-length': String(Buffer.byteLength(body)) } });
  }

  /** Written here and not by the adapter, which would print a failed stream's error outside the log. */
  #stream(status: number, headers: Reply['headers'], body: Readable, onEnd: (cut: boolean) => void): Response {
    const { outgoing } = this;
    const close = () => {
      body.destroy();
      onEnd(!outgoing.writableFinished);
    };
    // Closing without the last chunk is how HTTP says that a body is not whole.
    body.on('error', () => outgoing.destroy());
    if (outgoing.destroyed) close();
    else if (body.destroyed) outgoing.once('close', close).destroy();
    else body.pipe(outgoing.writeHead(status, headers).once('close', close));
    return RESPONSE_ALREADY_SENT;
  }
}

import { unescape as decode } from 'node:querystring';
import * as z from 'zod';
import { DataError } from '../../values/data-error.ts';
import { type Headers, type Sockets, shortText, type Terms } from './exchange.ts';
import type { oauth2Options } from './options.ts';
import { refusal } from './status.ts';

const grant = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().positive().catch(Infinity) });

/** A token is replaced this long before it expires, or at half of a short life. */
const MARGIN = 30_000;

export function basic(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function basicOf({ username, password }: URL): string | undefined {
  return username || password ? basic(decode(username), decode(password)) : undefined;
}

/** One token for all runs. Those that need a new one share the request for it, which none of them can abort. */
export class ClientCredentials {
  readonly #options: z.output<typeof oauth2Options>;
  readonly #sockets: Sockets;
  readonly #terms: Terms;
  #token: { authorization: string; until: number } | undefined;
  #asking: Promise<string> | undefined;

  constructor(options: z.output<typeof oauth2Options>, sockets: Sockets, { who, limits }: Omit<Terms, 'signal'>) {
    this.#options = options;
    this.#sockets = sockets;
    this.#terms = { who: `the token issuer of ${who}`, limits, signal: undefined };
  }

  async authorization(): Promise<string> {
    if (this.#token && performance.now() < this.#token.until) return this.#token.authorization;
    this.#asking ??= this.#ask().finally(() => {
      this.#asking = undefined;
    });
    return this.#asking;
  }

  /** Forgets a token that the service refused, unless another run has already replaced it. */
  forget(authorization: string | undefined): void {
    if (this.#token?.authorization === authorization) this.#token = undefined;
  }

  async #ask(): Promise<string> {
    const { tokenUrl, clientId, clientSecret, scope, audience, send } = this.#options;
    const form = new URLSearchParams({ grant_type: 'client_credentials' });
    const headers: Headers = { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded' };
    const client = send === 'body' ? { client_id: clientId, client_secret: clientSecret } : {};
    for (const [name, value] of Object.entries({ scope, audience, ...client })) if (value) form.set(name, value);
    // RFC 6749 has both encoded as in a form.
    if (send === 'header')
      headers.authorization = basic(encodeURIComponent(clientId), encodeURIComponent(clientSecret));

    const request = { method: 'POST', url: new URL(tokenUrl), headers, body: form.toString() };
    const reply = await this.#sockets.exchange(request, this.#terms);
    const text = await shortText(reply);
    const { who } = this.#terms;
    if (reply.status === 429 || reply.status >= 500) throw refusal(who, reply.status);
    const granted = reply.status === 200 ? grantIn(text) : undefined;
    if (!granted) throw new DataError('forbidden', `${who} answered ${reply.status} and gave no token`);
    const life = granted.expires_in * 1000;
    const authorization = `Bearer ${granted.access_token}`;
    this.#token = { authorization, until: performance.now() + life - Math.min(MARGIN, life / 2) };
    return authorization;
  }
}

function grantIn(text: string): z.output<typeof grant> | undefined {
  try {
    return grant.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

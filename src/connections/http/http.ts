import { type Connection, type ConnectionContext, defineConnection } from '../connection.ts';
import { nameOf } from '../waiting.ts';
import { type Headers, type HttpReply, type HttpRequest, Sockets, type Terms } from './exchange.ts';
import { basic, basicOf, ClientCredentials } from './oauth2.ts';
import { type HttpOptions, httpOptions } from './options.ts';

export interface HttpService extends Connection {
  readonly who: string;
  /** What a step's path is added to. */
  base(): URL;
  /** One request. Only one to the service's own origin carries its credentials. */
  exchange(request: HttpRequest, terms: Terms): Promise<HttpReply>;
}

export const http = defineConnection({
  type: 'http',
  summary: 'A web service, for `http`.',
  options: httpOptions,
  example: `
crm:
  type: http
  url: https://crm.example.com/v2
  auth:
    bearer: \${{ secrets.CRM_TOKEN }}`,
  open: openService,
});

function openService({ url, self, auth, headers }: HttpOptions, context: ConnectionContext): HttpService {
  const who = nameOf(context.name);
  const sockets = new Sockets();
  const tokens = auth?.oauth2 && new ClientCredentials(auth.oauth2, sockets, { who, limits: context.limits });
  const own: Headers = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  const base = () => new URL(url ?? context.self(self ?? 'viewer').url);

  function authorization(): string | undefined {
    if (self) return `Bearer ${context.self(self).token}`;
    if (auth?.bearer) return `Bearer ${auth.bearer}`;
    return auth?.basic ? basic(auth.basic.user, auth.basic.password) : basicOf(base());
  }

  function signed(request: HttpRequest, credential: string | undefined): HttpRequest {
    return { ...request, headers: { ...own, ...(credential && { authorization: credential }), ...request.headers } };
  }

  return {
    who,
    base,
    async exchange(request, terms) {
      if (request.url.origin !== base().origin) return sockets.exchange(request, terms);
      if (!tokens) return sockets.exchange(signed(request, authorization()), terms);
      const first = await tokens.authorization();
      const reply = await sockets.exchange(signed(request, first), terms);
      if (reply.status !== 401) return reply;
      // The service did nothing with a request that it turned away, so even a POST may go again.
      reply.discard();
      tokens.forget(first);
      return sockets.exchange(signed(request, await tokens.authorization()), terms);
    },
    close: () => sockets.close(),
  };
}

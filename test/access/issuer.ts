import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

export type Issuer = Awaited<ReturnType<typeof startIssuer>>;

async function makeKey(alg: string) {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  return { privateKey, jwk: { ...(await exportJWK(publicKey)), kid: randomUUID(), alg, use: 'sig' } };
}

/** An OIDC issuer on a loopback port: a discovery document, a key set, and tokens signed with the newest key. */
export async function startIssuer({ audience = 'millrace', alg = 'ES256' } = {}) {
  let key = await makeKey(alg);
  let published = [key.jwk];

  const server = createServer((request, response) => {
    issuer.requests.push(request.url ?? '');
    if (issuer.down) return void request.socket.destroy();
    const documents: Record<string, unknown> = {
      '/.well-known/openid-configuration': { issuer: url, jwks_uri: `${url}/keys`, ...issuer.discovery },
      '/keys': { keys: published },
    };
    const document = documents[request.url ?? ''];
    response.writeHead(document ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(document));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  // A server that listens on a port has an AddressInfo.
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const requests: string[] = [];
  const discovery: Record<string, string> = {};
  const issuer = {
    url,
    audience,
    /** The paths that were asked for. */
    requests,
    /** Replaces fields of the discovery document. */
    discovery,
    /** While true, every request loses its connection. */
    down: false,

    /** A token for `ana` that is good for an hour. A claim or header field given as undefined is left out. */
    sign(claims: Record<string, unknown> = {}, header: Record<string, unknown> = {}): Promise<string> {
      const exp = Math.floor(Date.now() / 1000) + 3600;
      return new SignJWT({ iss: url, aud: audience, sub: 'ana', exp, ...claims })
        .setProtectedHeader({ alg, kid: key.jwk.kid, ...header })
        .sign(key.privateKey);
    },

    /** Signs with a new key from now on. */
    async rotate({ keepOld = false } = {}): Promise<void> {
      key = await makeKey(alg);
      published = keepOld ? [...published, key.jwk] : [key.jwk];
    },

    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return issuer;
}

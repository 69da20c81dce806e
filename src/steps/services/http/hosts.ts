import * as z from 'zod';

const pattern = /^(?:(https?:)\/\/)?(\*\.)?([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?\/?$/i;

export const allowedHost = z
  .string()
  .regex(pattern, 'expected a host such as api.example.com, *.example.com or https://example.com:8443');

/** Whether a URL is at one of the origins, or on a host that `allow` lists. */
export function isPermitted(url: URL, origins: readonly URL[], allow: readonly string[]): boolean {
  if (url.protocol !== 'https:' && url.protocol !== 'http:') return false;
  return origins.some((home) => isAt(url, home)) || allow.some((entry) => isOn(url, entry));
}

/** A site that moves its callers from HTTP to HTTPS is still the same site. */
function isAt(url: URL, home: URL): boolean {
  return url.origin === home.origin || (url.protocol === 'https:' && url.port === '' && url.host === home.host);
}

function isOn({ protocol, hostname, port }: URL, entry: string): boolean {
  const [, scheme, wildcard, host, wantedPort] = pattern.exec(entry.toLowerCase()) ?? [];
  if (scheme && scheme !== protocol) return false;
  if (wantedPort && wantedPort !== (port || (protocol === 'https:' ? '443' : '80'))) return false;
  return wildcard ? hostname.endsWith(`.${host}`) : hostname === host;
}

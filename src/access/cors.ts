import type { CorsSpec } from './spec.ts';
import { originOf } from './urls.ts';

type Headers = Record<string, string>;

/** Each call gives a new object of lower-case headers. An origin that is not allowed gets only `vary`. */
export interface Cors {
  preflight(origin: string | undefined, methods: readonly string[], requestedHeaders: string | undefined): Headers;
  headers(origin: string | undefined): Headers;
}

const alwaysAllowed = ['authorization', 'content-type'];
const alwaysExposed = [
  'content-disposition',
  'etag',
  'location',
  'ratelimit-limit',
  'ratelimit-remaining',
  'ratelimit-reset',
  'retry-after',
  'www-authenticate',
  'x-cache',
];

export function compileCors(spec: CorsSpec): Cors {
  const anyOrigin = spec.origins.includes('*');
  const listed = matcher(spec.origins.filter((origin) => origin !== '*'));
  const exposed = headerList([...alwaysExposed, ...spec.expose]);
  const allowed = spec.headers && headerList([...alwaysAllowed, ...spec.headers]);
  const maxAge = String(Math.ceil(spec.maxAge / 1000));

  function grant(origin: string | undefined): Headers | undefined {
    if (anyOrigin) return { 'access-control-allow-origin': '*' };
    if (origin === undefined || !listed(origin)) return undefined;
    const headers: Headers = { vary: 'origin', 'access-control-allow-origin': origin };
    if (spec.credentials) headers['access-control-allow-credentials'] = 'true';
    return headers;
  }

  return {
    headers(origin) {
      const headers = grant(origin);
      if (!headers) return { vary: 'origin' };
      headers['access-control-expose-headers'] = exposed;
      return headers;
    },
    preflight(origin, methods, requestedHeaders = '') {
      const headers = grant(origin);
      if (!headers) return { vary: 'origin' };
      headers['access-control-allow-methods'] = methods.join(', ');
      headers['access-control-max-age'] = maxAge;
      const names = allowed ?? headerList(requestedHeaders.match(/[\w!#$%&'*+.^`|~-]+/g) ?? []);
      if (names) headers['access-control-allow-headers'] = names;
      if (!allowed) headers.vary = `${anyOrigin ? '' : 'origin, '}access-control-request-headers`;
      return headers;
    },
  };
}

function headerList(names: readonly string[]): string {
  return [...new Set(names.map((name) => name.toLowerCase()))].join(', ');
}

function matcher(written: readonly string[]): (origin: string) => boolean {
  const origins = written.map((origin) => originOf(new URL(origin)));
  const exact = new Set(origins.filter((origin) => !origin.includes('*')));
  const wildcards = origins.filter((origin) => origin.includes('*')).map((origin) => origin.split('*'));
  return (origin) =>
    exact.has(origin) ||
    wildcards.some(
      ([scheme = '', domain = '']) =>
        origin.startsWith(scheme) &&
        origin.endsWith(domain) &&
        /^[\w-]+(\.[\w-]+)*$/.test(origin.slice(scheme.length, -domain.length)),
    );
}

import { isRow } from '../values/value.ts';

const secretKey = /^(?:bearer|password|clientSecret|secret|secretKey|sessionToken|token)$/;
const secretName = /authorization|cookie|token|secret|password|(?:api|access|subscription)[-_]?key/i;

/** The credentials that stand in a connection as it is written, where only an expression should. */
export function literalCredentials(connection: unknown): { path: string[]; value: string }[] {
  return search(connection, []);
}

function search(value: unknown, path: string[]): { path: string[]; value: string }[] {
  if (isRow(value)) return Object.entries(value).flatMap(([key, inner]) => search(inner, [...path, key]));
  if (value === null || value === undefined || typeof value === 'object') return [];
  const key = path.at(-1) ?? '';
  const isSecret = path[0] === 'headers' ? secretName.test(key) : secretKey.test(key);
  const found = isSecret ? [String(value)] : /url$/i.test(key) ? inUrl(String(value)) : [];
  return found.filter((text) => text !== '' && !text.includes('${{')).map((text) => ({ path, value: text }));
}

function inUrl(written: string): string[] {
  // An expression may hold any of the characters that divide a URL.
  const url = written.replace(/\$\{\{.*?\}\}/gs, '${{');
  const password = /^[\w+.-]+:\/\/[^:/?#]*:([^/?#]*)@/.exec(url)?.[1] ?? '';
  const query = [...url.matchAll(/[?&]([^=&]+)=([^&#]*)/g)].filter(([, name = '']) => secretName.test(name));
  return [password, ...query.map(([, , text = '']) => text)];
}

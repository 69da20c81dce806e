import type { Endpoint } from '../../apis/endpoint.ts';
import { identifier } from '../../pipeline/specs.ts';

export const isParameterName = (name: string) => identifier.safeParse(name).success;

/** Neither part may be hidden, and `*.test.yaml` is a test. */
export const isWorkspaceName = (name: string) => /^\w[\w.-]*\/\w[\w.-]*(?<!\.test)$/i.test(name);

const LONGEST = 80;

function camelCase(text: string): string {
  const unaccented = text.normalize('NFKD').replace(/\p{M}/gu, '');
  const words = unaccented.match(/[A-Za-z0-9]+/g) ?? [];
  const joined = words.map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1)));
  return joined.join('').slice(0, LONGEST);
}

function firstFree(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; isTaken(free); number++) free = `${name}${number}`;
  return free;
}

/** `page[size]` gives `pageSize`, `DateSent<` gives `DateSentLt`, and a second `id` gives `queryId`. */
export function parameterName(location: string, written: string, isTaken: (name: string) => boolean): string {
  const spelt = written.replace(/<=?|>=?/g, (sign) => ` ${sign[0] === '<' ? 'lt' : 'gt'}${sign[1] ? 'e' : ''} `);
  const plain = camelCase(spelt);
  return isParameterName(plain) && !isTaken(plain) ? plain : firstFree(camelCase(`${location} ${spelt}`), isTaken);
}

/** `<namespace>/<operationId>`, or else such as `shop/getItemsByCode`. */
export function defaultWorkspaceName(endpoint: Endpoint, isTaken: (name: string) => boolean): string {
  const { namespace, method, path, spec } = endpoint;
  const route = `${method.toLowerCase()} ${path.replaceAll('{', ' by ')}`;
  return firstFree(`${namespace}/${camelCase(spec.operationId ?? '') || camelCase(route)}`, isTaken);
}

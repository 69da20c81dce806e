import type { Cursor } from '../source/cursor.ts';
import { unknown } from '../source/suggest.ts';

export const methods = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD'] as const;
export type Method = (typeof methods)[number];

/** What stands between two slashes: `names[i]` stands between `texts[i]` and `texts[i + 1]`. */
interface Segment {
  texts: string[];
  names: string[];
}

export interface Route {
  method: Method;
  /** As OpenAPI writes it: `/items/{code}`. */
  path: string;
  segments: Segment[];
  names: string[];
}

/** Reads an endpoint's key, such as `GET /items/{code}`. */
export function parseRoute(key: string, at: Cursor): Route | undefined {
  const [, written, path] = /^(\S+) +(\S+)$/.exec(key) ?? [];
  if (written === undefined || path === undefined) {
    return at.error(
      `an endpoint's key is a method and a path, such as "GET ${key.startsWith('/') ? key : '/items'}"`,
      'key',
    );
  }
  const method = methods.find((known) => known === written);
  if (!method) return at.error(unknown('method', written, methods), 'key');
  if (!path.startsWith('/')) return at.error(`a path starts with "/": "${method} /${path}"`, 'key');
  if (/[?#]/.test(path)) return at.error('a path holds no "?" or "#"; declare query parameters under "query"', 'key');
  if (/\/:\w/.test(path))
    return at.error(`a path parameter stands in braces: ${path.replace(/\/:(\w+)/g, '/{$1}')}`, 'key');

  const segments = path
    .slice(1)
    .split('/')
    .map((segment) => {
      const pieces = segment.split(/\{([^{}]+)\}/);
      return {
        texts: pieces.filter((_, i) => i % 2 === 0).map(asRequested),
        names: pieces.filter((_, i) => i % 2 === 1),
      };
    });
  const names = segments.flatMap((segment) => segment.names);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (/[{}]/.test(path.replace(/\{[^{}/]+\}/g, ''))) return at.error('a "{" or "}" in this path has no partner', 'key');
  if (path.includes('}{')) return at.error('two path parameters need text between them', 'key');
  if (/\/\.{0,2}\/|\/\.{1,2}$/.test(path)) return at.error('no request can reach a path with "//", "." or ".."', 'key');
  if (twice) return at.error(`the path has {${twice}} twice`, 'key');
  return { method, path, segments, names };
}

/** A request's path arrives decoded, but for the escapes of "%" and of the characters that URLs reserve. */
function asRequested(text: string): string {
  const escaped = text.replace(/%(?![\da-f]{2})/gi, '%25');
  try {
    return decodeURI(escaped.replaceAll('%25', '%2525'));
  } catch {
    return escaped;
  }
}

/** Routes of one shape answer the same requests. */
export function shapeOf({ path }: Route): string {
  return path.replace(/\{[^{}]+\}/g, '{}');
}

/** Text beats a mixture, which beats a lone parameter; and of two mixtures, the one with more text wins. */
function specificity({ texts, names }: Segment): number {
  return names.length === 0 ? Number.MAX_SAFE_INTEGER : texts.join('').length;
}

/** The most specific first, judging from the left. Zero means that neither is. */
export function bySpecificity(a: Route, b: Route): number {
  for (const [index, segment] of a.segments.entries()) {
    const other = b.segments[index];
    const difference = other ? specificity(other) - specificity(segment) : 0;
    if (difference !== 0) return difference;
  }
  return a.segments.length - b.segments.length;
}

/** Whether some request fits both routes, with neither the more specific. */
export function areAmbiguous(a: Route, b: Route): boolean {
  const overlap = (segment: Segment, index: number) => {
    const [mine, theirs] = [segment.texts, b.segments[index]?.texts ?? []];
    const [start = '', end = '', otherStart = '', otherEnd = ''] = [mine[0], mine.at(-1), theirs[0], theirs.at(-1)];
    return (
      (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
      (end.endsWith(otherEnd) || otherEnd.endsWith(end))
    );
  };
  const sameText = (segment: Segment, index: number) => segment.texts[0] === b.segments[index]?.texts[0];
  if (a.method !== b.method || bySpecificity(a, b) !== 0) return false;
  return a.segments.every((segment, index) => (segment.names.length === 0 ? sameText : overlap)(segment, index));
}

const isPlain = ({ texts, names }: Segment) => names.length === 0 && /^[\w.~-]*$/.test(texts.join(''));

/** A pattern for Hono's router that fits at least the route's requests. Its syntax cannot say more, so `fit` decides. */
export function routerPattern({ segments }: Route): string {
  return segments.map((segment, index) => (isPlain(segment) ? `/${segment.texts[0]}` : `/:p${index}`)).join('');
}

const NO_VALUES: readonly string[] = [];

/** The path's values for `route.names`, still percent-encoded, if the path fits. It already fits `routerPattern`. */
export function fitter({ segments }: Route): (path: string) => readonly string[] | undefined {
  const open = segments.flatMap((segment, index) =>
    isPlain(segment) ? [] : { texts: segment.texts, index: index + 1 },
  );
  if (open.length === 0) return () => NO_VALUES;
  return (path) => {
    const parts = path.split('/');
    const values: string[] = [];
    for (const { texts, index } of open) {
      const found = fitSegment(texts, parts[index] ?? '');
      if (!found) return undefined;
      values.push(...found);
    }
    return values;
  };
}

const splitsEscape = (part: string, index: number) => part[index - 1] === '%' || part[index - 2] === '%';

/** Works from the right, so that `{name}.{extension}` leaves the dots of `a.b.csv` to the name. */
function fitSegment(texts: readonly string[], part: string): string[] | undefined {
  const [first = '', last = ''] = [texts[0], texts.at(-1)];
  if (texts.length === 1) return part === first ? [] : undefined;
  if (!part.startsWith(first) || !part.endsWith(last)) return undefined;
  if (last !== '' && splitsEscape(part, part.length - last.length)) return undefined;
  const values: string[] = [];
  let rest = part.slice(first.length, part.length - last.length);
  for (const text of texts.slice(1, -1).reverse()) {
    let index = rest.lastIndexOf(text, rest.length - text.length - 1);
    while (index > 0 && splitsEscape(rest, index)) index = rest.lastIndexOf(text, index - 1);
    if (index < 1) return undefined;
    values.unshift(rest.slice(index + text.length));
    rest = rest.slice(0, index);
  }
  return rest === '' ? undefined : [rest, ...values];
}

import type { Cursor } from '../../../source/cursor.ts';
import { areAmbiguous, methods, parseRoute, type Route } from '../../route.ts';
import { freeName } from '../operation-id.ts';
import { type Foreign, textAt } from './foreign.ts';

export interface Operation {
  route: Route;
  at: Cursor;
  /** The path item, whose parameters it shares. */
  item: Cursor;
}

interface Written extends Omit<Operation, 'route'> {
  method: string;
  path: string;
}

/** `{+name}`, `{proxy+}` and `{name=shelves/*}` all match one segment here. */
export const pathName = (written: string) =>
  written.replace(/=.*|^[+*]|[+*]$/g, '').replace(/[\s/?#]+/g, '_') || 'value';

/** The nearest path that an endpoint's key can hold. */
function servablePath(written: string): string {
  const names = new Set<string>();
  const templated = written.replace(/\{?[?#].*/s, '').replace(/\/:(\w+)/g, '/{$1}');
  const pieces = templated.split(/\{([^{}]+)\}/).map((piece, index) => {
    if (index % 2 === 0) return piece.replace(/[\s{}]/g, encodeURIComponent);
    const name = freeName(pathName(piece), names);
    names.add(name);
    return `{${name}}`;
  });
  const segments = pieces.join('').replaceAll('}{', '}-{').split('/');
  const kept = segments.filter(
    (segment, index) => !/^\.{0,2}$/.test(segment) || (segment === '' && index === segments.length - 1),
  );
  return `/${kept.join('/')}`;
}

function writtenOperations(foreign: Foreign): Written[] {
  const { root } = foreign;
  // Azure keeps the paths that differ only in their query apart from the rest.
  return [...root.at('paths').entries(), ...root.at('x-ms-paths').entries()].flatMap(([path, entry]) => {
    const item = path.startsWith('x-') ? foreign.lose('extension', entry) : foreign.follow(entry);
    if (!item) return [];
    const isMethod = (key: string) => /^(?:get|post|put|patch|delete|head|options|trace|connect|query)$/i.test(key);
    const operations = item.entries().filter(([key]) => isMethod(key));
    foreign.loseOthers(item, ['parameters summary description', ...operations.map(([key]) => key)].join(' '));
    return operations.flatMap(([key, written]) => {
      const method = methods.find((known) => known === key.toUpperCase());
      const at = method ? foreign.follow(written) : foreign.lose('method', written);
      return method && at ? { method, path, at, item } : [];
    });
  });
}

/** Each operation under a route of its own, with those of one path together. */
export function operationsOf(foreign: Foreign): Operation[] {
  const written = writtenOperations(foreign);
  const sharers = new Map<string, number>();
  const plainKey = ({ method, path }: Written) => `${method} ${servablePath(path)}`;
  for (const operation of written) sharers.set(plainKey(operation), (sharers.get(plainKey(operation)) ?? 0) + 1);

  const byPath = new Map<string, Operation[]>();
  const bySize = new Map<string, Route[]>();
  const alike = ({ method, segments }: Route) => `${method} ${segments.length}`;
  const isTaken = (route: Route | undefined) =>
    route && bySize.get(alike(route))?.some((other) => areAmbiguous(other, route));

  for (const operation of written) {
    const { at, item, path } = operation;
    const key = plainKey(operation);
    // AWS and Azure tell operations apart by what follows a "#" or "?".
    const suffix = /[?#](?:[^=]*=)?(.+)/.exec(path)?.[1];
    const mustMove = (suffix !== undefined && sharers.get(key) !== 1) || isTaken(parseRoute(key, at));
    const label = (suffix ?? textAt(at.at('operationId')) ?? '').match(/[\w.~-]*\w/g)?.join('-') ?? 'other';
    const moved = () =>
      freeName(`${key.replace(/\/$/, '')}/${label}`, { has: (other) => isTaken(parseRoute(other, at)) === true });
    const route = parseRoute(mustMove ? moved() : key, at);
    if (!route) {
      foreign.lose('malformed', at, 'its path cannot be read');
      continue;
    }
    if (route.path !== path) foreign.lose(mustMove ? 'collision' : 'path', at, route.path);
    const rivals = bySize.get(alike(route)) ?? [];
    rivals.push(route);
    bySize.set(alike(route), rivals);
    byPath.set(route.path, [...(byPath.get(route.path) ?? []), { route, at, item }]);
  }
  return [...byPath.values()].flat();
}

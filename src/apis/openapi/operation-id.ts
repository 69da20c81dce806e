import type { Api } from '../api.ts';
import type { Endpoint } from '../endpoint.ts';

export interface Nameable {
  method: string;
  path: string;
  spec: { operationId?: string | undefined };
}

/** A name for each endpoint that no other has: its `operationId`, or else one such as `getItemsByCode`. */
export function operationIds(api: Api): Map<Endpoint, string> {
  return nameOperations(api.endpoints);
}

/** Rivals for a name are numbered in the order of their paths, so moving them in the file renames nothing. */
export function nameOperations<T extends Nameable>(operations: readonly T[]): Map<T, string> {
  const taken = new Set(operations.flatMap(({ spec }) => spec.operationId ?? []));
  const names = new Map(operations.map((operation) => [operation, operation.spec.operationId ?? '']));
  const unnamed = operations.filter(({ spec }) => spec.operationId === undefined);
  for (const operation of unnamed.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const name = freeName(usualName(operation), taken);
    taken.add(name);
    names.set(operation, name);
  }
  return names;
}

export function usualName({ method, path }: Nameable): string {
  const words = path.replaceAll('{', ' by ').match(/[A-Za-z0-9]+/g) ?? ['root'];
  return method.toLowerCase() + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

/** The name itself, or else with the first number that sets it apart. */
export function freeName(name: string, taken: Pick<ReadonlySet<string>, 'has'>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}${number}`;
  return free;
}

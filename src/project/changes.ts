import { canonicalJson } from '../values/compare.ts';
import { isRow } from '../values/value.ts';
import type { Revision } from './revision.ts';

export interface Change {
  kind: 'added' | 'changed' | 'removed';
  /** A file's path, or an endpoint such as `GET /api/shop/items`. */
  name: string;
}

function compare(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): Change[] {
  const changes: Change[] = [];
  for (const [name, version] of after) {
    if (before.get(name) !== version) changes.push({ kind: before.has(name) ? 'changed' : 'added', name });
  }
  for (const name of before.keys()) if (!after.has(name)) changes.push({ kind: 'removed', name });
  return changes;
}

/** The files that differ between two revisions, then the endpoints. */
export function changesBetween(before: Revision, after: Revision): Change[] {
  const files = ({ files }: Revision) => new Map([...files].map(([path, { version }]) => [path, version]));
  const endpoints = (revision: Revision, other: Revision) =>
    new Map(
      [...revision.apis.values()]
        .filter((api) => other.apis.get(api.namespace) !== api)
        .flatMap((api) => api.endpoints)
        .map(({ method, namespace, path, at }) => [
          `${method} /api/${namespace}${path}`,
          canonicalJson(isRow(at.value) ? at.value : null),
        ]),
    );
  return [...compare(files(before), files(after)), ...compare(endpoints(before, after), endpoints(after, before))];
}

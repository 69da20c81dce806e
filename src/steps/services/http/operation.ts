import { percentEncode } from '../../../connections/http/percent-encode.ts';
import type { Compiled } from '../../../expression/scope.ts';
import { toText } from '../../../expression/template.ts';
import type { Path } from '../../../source/source-file.ts';
import { nearest, unknown } from '../../../source/suggest.ts';
import { invalid } from '../../../values/data-error.ts';
import { isRow, type Value } from '../../../values/value.ts';
import type { Operation, Parameter } from './openapi.ts';
import type { HttpOptions } from './options.ts';
import { entriesOf } from './request.ts';
import type { Target } from './target.ts';
import { absolute, addQuery, encodePairs, fillUrl, resolveUrl } from './url.ts';

export type Report = (path: Path, message: string, aim?: 'key') => void;

const routeOf = ({ method, path }: Operation) => `${method} ${path}`;

/** The step's operation. Reports what the step lacks for it, and what it gives that the operation does not take. */
export function findOperation(operations: Operation[], options: HttpOptions, report: Report): Operation | undefined {
  const { operation: wanted = '', parameters = {}, paginate } = options;
  const operation = operations.find((known) => known.id === wanted || routeOf(known) === wanted);
  if (!operation) {
    const names = operations.map((known) => (wanted.includes('/') ? routeOf(known) : (known.id ?? routeOf(known))));
    report(['operation'], unknown('operation', wanted, names));
    return undefined;
  }

  const known = operation.parameters.map(({ name }) => name);
  const paging = (['offset', 'page', 'cursor', 'limit'] as const).flatMap((key) => {
    const name = paginate?.[key];
    return name === undefined ? [] : [{ name, path: ['paginate', key], aim: undefined }];
  });
  const given = [
    ...Object.keys(parameters).map((name) => ({ name, path: ['parameters', name], aim: 'key' as const })),
    ...paging,
  ];
  for (const { name, path, aim } of given)
    if (!known.includes(name)) report(path, unknown('parameter', name, known), aim);

  const meant = new Set(given.map(({ name }) => (known.includes(name) ? name : nearest(name, known))));
  for (const parameter of operation.parameters) {
    if (!parameter.isRequired || meant.has(parameter.name) || isGivenElsewhere(parameter, options)) continue;
    report(['operation'], `${wanted} needs the parameter "${parameter.name}"; set it under "parameters"`);
  }
  if (operation.needsBody && options.body === undefined) report(['operation'], `${wanted} needs a "body"`);
  return operation;
}

/** A connection's headers are not known before a run, so it may supply any. */
function isGivenElsewhere(
  { name, place }: Parameter,
  { query = {}, headers = {}, connection, idempotencyKey }: HttpOptions,
) {
  if (place !== 'header') return place === 'query' && Object.hasOwn(query, name);
  const set = [...Object.keys(headers), 'accept', 'content-type', ...(idempotencyKey ? ['idempotency-key'] : [])];
  return connection !== undefined || set.some((header) => header.toLowerCase() === name.toLowerCase());
}

/** `fetchedFrom` is where the document came from, if not from the project. Such a document cannot choose the host. */
export function targetOf(operation: Operation, parameters: Compiled, fetchedFrom?: URL): Target {
  const { method, path, contentType } = operation;
  const isRelative = !absolute.test(operation.server);
  const beside = fetchedFrom?.href ?? (isRelative ? 'http://relative.invalid' : undefined);
  const server = URL.canParse(operation.server || '/', beside) ? new URL(operation.server || '/', beside) : undefined;
  return {
    method,
    contentType,
    home: fetchedFrom ?? (isRelative ? undefined : server),
    locate(scope, row, base) {
      const values = new Map(entriesOf(parameters.evaluate(scope, row)));
      const pairsIn = (place: string) =>
        operation.parameters.flatMap((known) => (known.place === place ? pairsOf(known, values.get(known.name)) : []));
      const inPath = new Map(pairsIn('path'));
      const parts = path
        .split(/\{([^{}]+)\}/)
        .map((text, index) => (index % 2 ? { value: inPath.get(text) ?? null } : text));
      // A connection replaces the document's server. If it names only a host, the server's path still holds.
      const root = base?.pathname === '/' ? resolveUrl(server?.pathname ?? '', base) : (base ?? server);
      const url = resolveUrl(fillUrl(parts), root);
      addQuery(url, encodePairs(pairsIn('query')));
      const cookies = pairsIn('cookie').map(([name, value]) => `${name}=${percentEncode(toText(value))}`);
      return { url, headers: [...pairsIn('header'), ['cookie', cookies.join('; ') || null]] };
    },
  };
}

function pairsOf({ name, isRequired, separator, isDeep }: Parameter, value: Value | undefined): [string, Value][] {
  if (value === null && isRequired) throw invalid(`the parameter "${name}" is required, but is null`);
  if (value === null || value === undefined) return [];
  if (isRow(value) && isDeep) return Object.entries(value).map(([key, inner]) => [`${name}[${key}]`, inner]);
  return [[name, Array.isArray(value) && separator ? value.map(toText).join(separator) : value]];
}

import { unescape as decode } from 'node:querystring';
import { readYaml } from '../../../source/yaml.ts';
import { invalid } from '../../../values/data-error.ts';
import { parseJson } from '../../../values/json.ts';
import { defaultLimits } from '../../../values/limits.ts';
import { getField, isRow, type Row, type Value } from '../../../values/value.ts';
import { methods } from './options.ts';

export interface Parameter {
  name: string;
  /** `path`, `query`, `header` or `cookie`. */
  place: string;
  isRequired: boolean;
  /** What joins the items of a list, unless each repeats the name. */
  separator: string | undefined;
  /** An object is sent as `name[key]=value`. */
  isDeep: boolean;
}

export interface Operation {
  id: string | undefined;
  method: string;
  path: string;
  /** A URL, or a path on the host that serves the document. */
  server: string;
  parameters: Parameter[];
  needsBody: boolean;
  contentType: string | undefined;
}

/** The largest vendors' documents hold more than a project's own files may. */
const limits = { ...defaultLimits, yamlAliases: 1_000_000, yamlNodes: 10_000_000 };
const MOST_REFERENCES = 32;

const separators: Readonly<Record<string, string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  ssv: ' ',
  tsv: '\t',
  pipes: '|',
};

const listOf = (value: Value | undefined) => (Array.isArray(value) ? value : []);

/** The operations of an OpenAPI 3 or Swagger 2 document, as far as calling them goes. */
export function readOperations(source: string): Operation[] {
  const text = source.replace(/^\uFEFF/, '');
  const root = /^\s*\{/.test(text) ? parseJson(text, limits.nesting) : readYaml(text, limits, false).value;
  if (!isRow(root) || (root.openapi ?? root.swagger) === undefined)
    throw invalid('the spec is not an OpenAPI document');

  /** A reference to another file comes out empty. */
  const resolve = (value: Value | undefined, depth = 0): Row => {
    if (!isRow(value) || depth > MOST_REFERENCES) return {};
    if (typeof value.$ref !== 'string') return value;
    let found: Value = value.$ref.startsWith('#/') ? root : null;
    for (const token of value.$ref.split('/').slice(1)) {
      const key = decode(token).replaceAll('~1', '/').replaceAll('~0', '~');
      found = isRow(found) ? getField(found, key) : (listOf(found)[Number(key)] ?? null);
    }
    return resolve(found, depth + 1);
  };

  function operationOf(method: string, path: string, item: Row, own: Row, document: Row): Operation {
    const declared = [...listOf(item.parameters), ...listOf(own.parameters)].map((entry) => resolve(entry));
    // OpenAPI asks for every name in a path to be declared, but not every document obeys.
    const implied = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name = '']): Row => ({ name, in: 'path' }));
    const all = [...new Map([...implied, ...declared].map((entry) => [`${entry.in} ${entry.name}`, entry])).values()];
    const isBody = (entry: Row) => entry.in === 'body' || entry.in === 'formData';
    const body = resolve(own.requestBody);
    const types = [...Object.keys(resolve(body.content)), ...listOf(own.consumes ?? document.consumes).map(String)];
    return {
      id: typeof own.operationId === 'string' ? own.operationId : undefined,
      method,
      path,
      server: serverOf(resolve([own, item, document].flatMap(({ servers }) => listOf(servers))[0]), document),
      parameters: all
        .filter((entry) => entry.name && !isBody(entry))
        .map((entry) => parameterOf(entry, 'swagger' in document)),
      needsBody: body.required === true || all.some((entry) => isBody(entry) && entry.required === true),
      contentType: types.find((type) => /[/+]json$/.test(type)) ?? types.find((type) => !type.includes('*')),
    };
  }

  return Object.entries(resolve(root.paths)).flatMap(([path, written]) => {
    const item = resolve(written);
    const present = methods.filter((method) => isRow(item[method.toLowerCase()]));
    return present.map((method) => operationOf(method, path, item, resolve(item[method.toLowerCase()]), root));
  });
}

function parameterOf(
  { name, in: place, required, style = 'form', explode, collectionFormat }: Row,
  isSwagger: boolean,
): Parameter {
  const repeats = isSwagger ? collectionFormat === 'multi' : (explode ?? style === 'form');
  return {
    name: String(name),
    place: String(place),
    isRequired: required === true || place === 'path',
    separator: place === 'query' && repeats ? undefined : (separators[String(collectionFormat ?? style)] ?? ','),
    isDeep: style === 'deepObject',
  };
}

function serverOf({ url, variables }: Row, { host, basePath, schemes }: Row): string {
  if (typeof url === 'string') {
    return url.replace(/\{([^{}]+)\}/g, (_, name) => {
      const variable = isRow(variables) ? getField(variables, name) : null;
      return isRow(variable) ? String(variable.default) : '';
    });
  }
  const scheme = listOf(schemes).includes('http') && !listOf(schemes).includes('https') ? 'http' : 'https';
  return `${host ? `${scheme}://${host}` : ''}${basePath ?? ''}`;
}

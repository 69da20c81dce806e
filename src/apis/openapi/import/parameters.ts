import { headerName } from '../../../pipeline/response.ts';
import type { Cursor } from '../../../source/cursor.ts';
import { toJson } from '../../../values/json.ts';
import type { SchemaSet } from '../../../values/schema.ts';
import { isRow, type Row, setField } from '../../../values/value.ts';
import { present, unlessEmpty } from '../document.ts';
import { examplesAt } from './content.ts';
import { type Foreign, isTrue, itemsAt, textAt } from './foreign.ts';
import { type Operation, pathName } from './routes.ts';
import type { Schemas } from './schemas.ts';
import { upgradeParameter } from './swagger.ts';

/** A parameter as the API file declares it, and where it came from. */
export interface Parameter {
  location: 'path' | 'query' | 'headers';
  name: string;
  declared: Row;
  at: Cursor;
}

/** Those of the path item and the operation. The operation's replace their namesakes. */
export function writtenParameters({ at, item }: Operation, foreign: Foreign): Cursor[] {
  const all = [item, at]
    .flatMap((owner) => itemsAt(owner.at('parameters')))
    .flatMap((entry) => foreign.follow(entry) ?? []);
  const identity = (parameter: Cursor) => {
    const key = `${parameter.at('in').value} ${parameter.at('name').value}`;
    return key.startsWith('header') ? key.toLowerCase() : key;
  };
  return [...new Map(all.map((parameter) => [identity(parameter), parameter])).values()];
}

export function readParameter(
  at: Cursor,
  { route }: Operation,
  foreign: Foreign,
  schemas: Schemas,
): Parameter | undefined {
  const [place, name] = [at.at('in').value, textAt(at.at('name'))];
  const taken = (location: Parameter['location'], key: string) => ({
    location,
    name: key,
    declared: declare(upgradeParameter(at), foreign, schemas),
    at,
  });
  const left = (reason: string) => foreign.lose('parameter', at, `${name}: ${reason}`);
  if (place === 'body' || place === 'formData') return undefined;
  if (name === undefined) return foreign.lose('malformed', at, 'it has no name');
  if (place === 'query') return taken('query', name);
  if (place === 'path')
    return route.names.includes(pathName(name)) ? taken('path', pathName(name)) : left('not in the path');
  if (place !== 'header') return left(`in ${place}`);
  if (/^(?:accept|content-type|authorization)$/i.test(name)) return left('the server reads this header itself');
  return headerName.test(name) ? taken('headers', name) : left("not a header's name");
}

function declare(at: Cursor, foreign: Foreign, schemas: Schemas): Row {
  const [[, media] = []] = at.at('content').entries();
  const written = (media ?? at).at('schema');
  const converted = schemas.convert(written);
  const { description, deprecated, required, examples, ...schema }: Row = isRow(converted)
    ? converted
    : converted
      ? {}
      : { not: {} };
  const types = [foreign.end(written)?.at('type').value].flat();
  const [place, style = 'form'] = [at.at('in').value, at.at('style').value];
  const isList = types.includes('array');
  if (types.includes('object') && !media) foreign.lose('style', at, 'send it as JSON');
  else if (style === 'matrix' || style === 'label') foreign.lose('style', at, `without the ${style} prefix`);
  else if (isList && (media || (style !== 'form' && style !== 'simple'))) foreign.lose('style', at, 'as a plain list');
  foreign.loseOthers(at, 'name in description required deprecated schema content style explode example examples');

  const isRequired = place !== 'path' && isTrue(at.at('required'));
  const hasCommas = place === 'query' && at.at('explode').value === false && (isList || schema.type === undefined);
  return present({
    // The parameter's own `required` takes the place of its schema's.
    ...(isRequired && required !== undefined ? { allOf: [{ ...schema, required }] } : schema),
    examples: unlessEmpty(examplesAt(media ?? at, foreign)) ?? examples,
    required: isRequired || required,
    ...(hasCommas && { explode: false }),
    deprecated: isTrue(at.at('deprecated')) || deprecated || undefined,
    description: textAt(at.at('description')) ?? description,
  });
}

/** `check` refuses a default that its own schema refuses, which only the finished schemas can tell. */
export function dropBadDefault({ declared, at }: Parameter, set: SchemaSet, foreign: Foreign): void {
  const { default: value = null, required: _, description: __, ...schema } = declared;
  const own = Array.isArray(declared.required) ? { ...schema, required: declared.required } : schema;
  try {
    if (value === null || !set.validator(own)(value, 'default')) return;
  } catch {
    // No value fits a schema that combines itself without end.
  }
  foreign.lose('value', at, toJson(value));
  delete declared.default;
}

/** An endpoint's `path`, `query` and `headers`. */
export function inputsOf(parameters: readonly Parameter[], { route }: Operation): Row {
  const groups = { path: {}, query: {}, headers: {} };
  const inPath = route.names.flatMap(
    (name) => parameters.find((one) => one.location === 'path' && one.name === name) ?? [],
  );
  for (const { location, name, declared } of [...inPath, ...parameters.filter(({ location }) => location !== 'path')]) {
    const goesWithoutSaying = location === 'path' && toJson(declared) === '{"type":"string"}';
    if (!goesWithoutSaying) setField(groups[location], name, declared);
  }
  return present({
    path: unlessEmpty(groups.path),
    query: unlessEmpty(groups.query),
    headers: unlessEmpty(groups.headers),
  });
}

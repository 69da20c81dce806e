import type { Cursor } from '../../../source/cursor.ts';
import { canonicalJson } from '../../../values/compare.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';
import { essence, kindOf } from '../../media-type.ts';
import { responseSpec } from '../../spec.ts';
import { JSON_TYPE, present } from '../document.ts';
import { dataAt, type Foreign, isTrue, textAt } from './foreign.ts';
import type { Schemas } from './schemas.ts';

export interface Media {
  type: string;
  at: Cursor;
}

export const isJson = ({ type }: Media) => kindOf(essence(type)) === 'json';

/** The values under `example` and `examples`. */
export function examplesAt(at: Cursor, foreign: Foreign): Value[] {
  const examples = at.at('examples');
  const named = examples.entries().map(([, entry]) => (isRow(entry.value) ? foreign.end(entry)?.at('value') : entry));
  const all = [at.at('example'), ...(Array.isArray(examples.value) ? examples.items() : named)];
  return all.map((entry) => (entry && dataAt(entry)) ?? null).filter((value) => value !== null);
}

/** The media types of a body or response, but for the problem document that an export adds. */
export function mediaOf(owner: Cursor, foreign: Foreign): Media[] {
  return owner
    .at('content')
    .entries()
    .flatMap(([type, at]) => {
      if (foreign.isGenerated(at.at('schema'))) return [];
      const isValid = responseSpec.shape.contentType.safeParse(type).success;
      return isValid ? { type, at } : (foreign.lose('mediaType', at, 'not a media type') ?? []);
    });
}

/** An API file has one schema for all the media types. JSON's is chosen, and those with another are left out. */
export function oneSchema(media: readonly Media[], foreign: Foreign, schemas: Schemas) {
  const described = media.filter(({ at }) => at.at('schema').value !== undefined);
  const chosen = (described.find(isJson) ?? described[0])?.at.at('schema');
  const differs = (at: Cursor) =>
    chosen &&
    at.value !== undefined &&
    at.value !== chosen.value &&
    canonicalJson(dataAt(at) ?? null) !== canonicalJson(dataAt(chosen) ?? null);
  const types = media.flatMap(({ type, at }) =>
    differs(at.at('schema')) ? (foreign.lose('mediaType', at, 'it has a schema of its own') ?? []) : type,
  );
  return { schema: chosen && schemas.brief(chosen), types };
}

/** The value of `contentType`. JSON goes without saying, if `isImplied`. */
export function contentTypeOf(types: string[], isImplied: boolean): Value | undefined {
  if (types.length > 1) return types;
  return isImplied && types[0] === JSON_TYPE ? undefined : types[0];
}

export function bodyOf(at: Cursor, foreign: Foreign, schemas: Schemas): Row {
  foreign.loseOthers(at, 'description required content');
  const media = mediaOf(at, foreign);
  for (const { at } of media) foreign.loseOthers(at, 'schema');

  // XML and the like reach a workspace as text or as rows, which a schema of the whole document would always refuse.
  const unread = media.filter(({ type, at }) => {
    const schema = foreign.end(at.at('schema'));
    const hasFields = schema?.keys().some((key) => /^(?:properties|items|(?:all|any|one)Of)$/.test(key));
    const isOpaque = kindOf(essence(type)) === 'text' || /[/+]xml$/.test(essence(type));
    return isOpaque && (hasFields || schema?.at('type').value === 'object');
  });
  const read = media.filter((one) => !unread.includes(one));
  for (const { at } of unread) foreign.lose('mediaType', read.length > 0 ? at : at.at('schema'), 'it is read as text');
  const { schema, types } =
    read.length > 0 ? oneSchema(read, foreign, schemas) : { schema: undefined, types: media.map(({ type }) => type) };
  return present({
    description: textAt(at.at('description')),
    required: isTrue(at.at('required')) ? undefined : false,
    contentType: contentTypeOf(types, true),
    schema,
  });
}

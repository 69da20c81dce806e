import { invalid } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import { describeType, isRow, type Row, type Value } from '../../values/value.ts';
import type { Format } from '../format.ts';
import { keys, valuesHere } from '../json.ts';
import { JsonCursor } from '../json-cursor.ts';
import type { ReadOptions } from '../options.ts';
import { toRecord } from '../records.ts';
import { readText } from '../text.ts';
import { addField, crsOf, type Feature, featureRecords } from './features.ts';

/** Features are held back for this many characters, in case a `crs` member follows them. */
const LOOK_AHEAD = 4 * 2 ** 20;

/** What a document that is one feature or one geometry is made of. */
const members = ['type', 'crs', 'id', 'properties', 'geometry', 'coordinates', 'geometries'];

export const readGeojson: Format['read'] = (bytes, options, limits) =>
  featureRecords(featuresOf(bytes, options, limits), options);

async function* featuresOf(bytes: AsyncIterable<Uint8Array>, options: ReadOptions, limits: Limits) {
  let length = 0;
  async function* counted(): AsyncGenerator<string, void> {
    for await (const piece of readText(bytes, options.encoding)) {
      length += piece.length;
      yield piece;
    }
  }
  const pieces = counted();
  const cursor = new JsonCursor(pieces, limits);
  const document: Row = {};
  const held: Value[][] = [];
  let isCollection = false;
  let hasReleased = false;
  let crs = crsOf(options, undefined);
  const release = () => held.splice(0).map((values) => values.map((value) => toFeature(value, crs, options)));

  try {
    if (!(await cursor.accept('{'))) throw await cursor.unexpected('a GeoJSON object');
    for await (const key of keys(cursor)) {
      if (key !== 'features') {
        const value = await cursor.value();
        if (members.includes(key)) document[key] = value;
        if (key !== 'crs') continue;
        const declared = crsOf(options, crsName(value));
        if (hasReleased && declared !== crs) throw lateCrs(declared);
        crs = declared;
        continue;
      }
      isCollection = true;
      for await (const values of valuesHere(cursor, [])) {
        if (values[0] === null && values.length === 1) continue;
        held.push(values);
        hasReleased ||= length > LOOK_AHEAD || options.crs !== undefined || 'crs' in document;
        if (hasReleased) yield* release();
      }
    }
    if (await cursor.peek())
      throw await cursor.unexpected('the end (for a feature on each line, use `format: ndjson`)');
    if (!isCollection) held.push([loneFeature(document)]);
    yield* release();
  } finally {
    await pieces.return();
  }
}

function loneFeature(document: Row): Row {
  if (document.type === 'Feature') return document;
  if (document.coordinates || document.geometries) return { type: 'Feature', geometry: document };
  throw invalid('not GeoJSON: it has no "features", and is neither a feature nor a geometry');
}

function toFeature(value: Value, outerCrs: string | undefined, options: ReadOptions): Feature {
  if (!isRow(value) || !(value.type === 'Feature' || 'geometry' in value)) {
    return { fields: toRecord(value), geometry: undefined, fault: 'it is not a GeoJSON feature' };
  }
  const { id = null, properties = null, geometry = null } = value;
  // PHP writes an object with nothing in it as a list.
  const fields = properties === null || (Array.isArray(properties) && properties.length === 0) ? {} : properties;
  if (!isRow(fields))
    return { fields: value, geometry: undefined, fault: `its properties are ${describeType(fields)}` };
  if (id !== null && fields.id !== id) addField(fields, 'id' in fields ? 'featureId' : 'id', id);
  if (!isRow(geometry)) return { fields, geometry };
  if (geometry.crs === undefined && value.crs === undefined) return { fields, geometry, crs: outerCrs };
  // PostGIS still puts the member on each geometry.
  const { crs = value.crs, ...shape } = geometry;
  return { fields, geometry: shape, crs: crs ? crsOf(options, crsName(crs)) : outerCrs };
}

/** Reads the `crs` member of GeoJSON from before RFC 7946. */
function crsName(member: Value): string | undefined {
  if (member === null) return undefined;
  const { name, code, urn } = isRow(member) && isRow(member.properties) ? member.properties : {};
  const found = name ?? code ?? urn ?? member;
  return typeof found === 'object' ? 'the crs member' : String(found);
}

function lateCrs(crs: string | undefined): Error {
  return invalid(`its "crs" member comes after the features, too late to apply; set \`crs: ${crs ?? 'EPSG:4326'}\``);
}

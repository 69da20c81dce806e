import { createRequire } from 'node:module';
import type * as Betterknown from 'betterknown';
import { invalid, messageOf } from '../data-error.ts';
import { normalizeCrs } from './crs.ts';
import { type Geometry, geometryFault, isGeometry, withCrs } from './geometry.ts';

let loaded: typeof Betterknown | undefined;

function library(): typeof Betterknown {
  const found: typeof Betterknown = loaded ?? createRequire(import.meta.url)('betterknown');
  loaded = found;
  return found;
}

/** The coordinates as they are: WKT does not say which system they are in. */
export function toWkt(geometry: Geometry): string {
  return library().geoJSONToWkt(geometry);
}

/** Also takes PostGIS's `SRID=3857;POINT(…)`. An `EMPTY` geometry is null. Throws a `DataError` for bad text. */
export function fromWkt(text: string): Geometry | null {
  const [prefix = '', code] = /^\s*SRID=(\d+);/i.exec(text) ?? [];
  const parsed = parse(text.slice(prefix.length).trim());
  if (parsed === null) return null;
  if (!isGeometry(parsed)) throw invalid(`the WKT ${geometryFault(parsed)}`);
  return code === undefined || code === '0' ? parsed : withCrs(parsed, normalizeCrs(code));
}

function parse(text: string): unknown {
  try {
    // The library stops at the end of the geometry, whatever follows.
    if (!/(?:\)|EMPTY)$/i.test(text)) throw new Error('Expected ")" at the end');
    // PostGIS leaves out the Z before three coordinates, which the library requires.
    const hasHeight = /^[a-z]+[\s(]+[^\s,()]+\s+[^\s,()]+\s+[^\s,()]+\s*[,)]/i.test(text) && /^[a-z]+\s*\(/i.test(text);
    return library().wktToGeoJSON(hasHeight ? text.replace('(', ' Z (') : text);
  } catch (error) {
    throw invalid(`the text is not WKT such as POINT (174.8 -41.3): ${messageOf(error).toLowerCase()}`);
  }
}

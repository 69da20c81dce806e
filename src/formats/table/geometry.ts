import { normalizeCrs } from '../../values/geometry/crs.ts';
import { isGeometry, withCrs } from '../../values/geometry/geometry.ts';
import { fromWkt } from '../../values/geometry/wkt.ts';
import { parseOrdinaryJson } from '../../values/json.ts';
import type { ReadOptions } from '../options.ts';
import type { Notation } from './notation.ts';

/** Deeper than any geometry that a map needs. */
const NESTING = 32;

export function geometryNotation({ crs }: ReadOptions): Notation {
  const given = crs === undefined ? undefined : normalizeCrs(crs);
  return {
    expected: 'geometry in WKT or GeoJSON',
    read(text) {
      const value = text.startsWith('{') ? parseOrdinaryJson(text, NESTING) : wktOrNothing(text);
      if (value === null) return null;
      if (!isGeometry(value)) return undefined;
      return crs === undefined ? value : withCrs(value, given);
    },
  };
}

function wktOrNothing(text: string): unknown {
  try {
    return fromWkt(text);
  } catch {
    return undefined;
  }
}

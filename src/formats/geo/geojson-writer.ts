import { reproject, requireDegrees } from '../../values/geometry/crs.ts';
import { mapPositions, requireGeometry } from '../../values/geometry/geometry.ts';
import { toJson } from '../../values/json.ts';
import { isNumeric } from '../../values/number.ts';
import type { Row, Value } from '../../values/value.ts';
import type { Writer } from '../format.ts';
import type { WriteOptions } from '../options.ts';
import { withColumns } from '../records.ts';

const start = '{"type":"FeatureCollection","features":[';

export function geojsonWriter({ columns }: WriteOptions): Writer {
  const chosen = columns?.filter((name) => name !== 'geometry');
  let count = 0;

  function feature(row: Row): string {
    const { geometry = null, ...rest } = row;
    const properties = chosen ? withColumns(rest, chosen) : rest;
    // Where the reader puts a feature's id if a property has taken that name.
    const hasOwnId = isId(properties.featureId) && 'id' in properties;
    const id = hasOwnId ? properties.featureId : properties.id;
    if (hasOwnId) delete properties.featureId;
    const head = `${count++ === 0 ? start : ','}\n{"type":"Feature",${isId(id) ? `"id":${toJson(id)},` : ''}`;
    return `${head}"properties":${toJson(properties)},"geometry":${toJson(inWgs84(geometry))}}`;
  }

  return { write: (rows) => rows.map(feature).join(''), end: () => `${count === 0 ? start : '\n'}]}\n` };
}

function isId(value: Value | undefined): value is string | number | bigint {
  return typeof value === 'string' || isNumeric(value);
}

/** Metres that nobody gave a `crs` would otherwise be written as degrees. */
function inWgs84(value: Value): Value {
  return value === null ? null : mapPositions(reproject(requireGeometry(value), undefined), requireDegrees);
}

import type { Scope } from '../../expression/scope.ts';
import type { Plan } from '../../pipeline/step.ts';
import { invalid } from '../../values/data-error.ts';
import { type Geometry, isPosition, type Position, requireGeometry } from '../../values/geometry/geometry.ts';
import { partsOf } from '../../values/geometry/parts.ts';
import { overlaying } from '../../values/geometry/topology.ts';
import { fromWkt } from '../../values/geometry/wkt.ts';
import { copyRow, isRow, type Row } from '../../values/value.ts';

/** Null if the record has none, or an empty one. Text is WKT, as a table holds it. */
export function optionalGeometry({ geometry: value }: Row): Geometry | null {
  if (value === undefined || value === null || value === '') return null;
  const geometry = typeof value === 'string' ? fromWkt(value) : requireGeometry(value);
  return geometry && (geometry.type === 'Point' || partsOf(geometry).length > 0) ? geometry : null;
}

export function geometryOf(row: Row): Geometry {
  const geometry = optionalGeometry(row);
  if (geometry) return geometry;
  if (row.geometry === undefined) throw invalid('the record has no field "geometry"; make one with the step "point"');
  throw invalid(`geometry is ${row.geometry === null ? 'null' : 'empty'}; filter such records out, or read "rejected"`);
}

/** The position of a record that is a sound point in WGS84, which needs no converting or wrapping. */
export function plainPosition({ geometry }: Row): Position | undefined {
  if (!isRow(geometry) || geometry.type !== 'Point' || geometry.crs !== undefined) return undefined;
  const position = geometry.coordinates;
  return isPosition(position) && Math.abs(position[0]) <= 180 && Math.abs(position[1]) <= 90 ? position : undefined;
}

export function withGeometry(row: Row, geometry: Geometry | null): Row {
  const copy = copyRow(row);
  copy.geometry = geometry;
  return copy;
}

/** The plan of a step that gives each record a new geometry. */
export function reshaping(make: (row: Row, scope: Scope) => Geometry | null): Plan {
  return {
    gives: () => 'record',
    start: ({ scope }, out) => ({
      each: (row) =>
        out.send(
          withGeometry(
            row,
            overlaying(() => make(row, scope)),
          ),
        ),
    }),
  };
}

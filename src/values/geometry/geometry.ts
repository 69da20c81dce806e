import { invalid } from '../data-error.ts';
import { describeType, isRow, type Row, type Value } from '../value.ts';

/** x then y, which in degrees is longitude then latitude. A height may follow. */
export type Position = [x: number, y: number, ...more: number[]];

type Shape =
  | { type: 'Point'; coordinates: Position }
  | { type: 'MultiPoint'; coordinates: Position[] }
  | { type: 'LineString'; coordinates: Position[] }
  | { type: 'MultiLineString'; coordinates: Position[][] }
  | { type: 'Polygon'; coordinates: Position[][] }
  | { type: 'MultiPolygon'; coordinates: Position[][][] }
  | { type: 'GeometryCollection'; geometries: Geometry[] };

/** GeoJSON. `crs` is what `normalizeCrs` gives, and stands only on the outermost geometry. */
export type Geometry = Shape & { crs?: string };

type Check = (value: unknown) => string | undefined;

export function isPosition(value: unknown): value is Position {
  return Array.isArray(value) && value.length >= 2 && value.every(Number.isFinite);
}

const position: Check = (value) => (isPosition(value) ? undefined : 'a position that is not two or more numbers');

const listOf =
  (check: Check): Check =>
  (value) => {
    if (!Array.isArray(value)) return `${describeType(value)} where a list of coordinates belongs`;
    for (const item of value) {
      const fault = check(item);
      if (fault) return fault;
    }
  };

const positions = listOf(position);

const line: Check = (value) =>
  positions(value) ?? (Array.isArray(value) && value.length === 1 ? 'a line of one position' : undefined);

const ring: Check = (value) => {
  const fault = positions(value);
  if (fault || !Array.isArray(value)) return fault;
  if (value.length < 4) return 'a ring of fewer than four positions';
  const [first, last] = [value[0], value.at(-1)];
  return first[0] === last[0] && first[1] === last[1] ? undefined : 'a ring that does not end where it starts';
};

const checks = new Map<unknown, Check>([
  ['Point', position],
  ['MultiPoint', positions],
  ['LineString', line],
  ['MultiLineString', listOf(line)],
  ['Polygon', listOf(ring)],
  ['MultiPolygon', listOf(listOf(ring))],
]);

/** Why the value is no geometry, as the rest of a sentence that starts with its name. */
export function geometryFault(value: unknown): string | undefined {
  if (!isRow(value)) return `is ${describeType(value)}`;
  if (value.crs !== undefined && typeof value.crs !== 'string') return 'has a "crs" that is not text';
  if (value.type === 'GeometryCollection') {
    return Array.isArray(value.geometries)
      ? value.geometries.map(geometryFault).find(Boolean)
      : 'is a GeometryCollection without "geometries"';
  }
  const check = checks.get(value.type);
  if (!check) return `has no "type" among ${[...checks.keys()].join(', ')} and GeometryCollection`;
  const fault = check(value.coordinates);
  return fault && `is a ${value.type} with ${fault}`;
}

/** Looks at every position. */
export function isGeometry(value: unknown): value is Geometry & Row {
  return geometryFault(value) === undefined;
}

/** The value as a geometry, or a `DataError` that says why it is none. */
export function requireGeometry(value: Value | undefined): Geometry {
  if (isGeometry(value)) return value;
  throw invalid(`geometry ${geometryFault(value)}`);
}

/** The same shape with other positions, and without `crs`. */
export function mapPositions(geometry: Geometry, move: (position: Position) => Position): Geometry {
  const moveAll = (list: Position[]) => list.map((one) => move(one));
  switch (geometry.type) {
    case 'Point':
      return { type: geometry.type, coordinates: move(geometry.coordinates) };
    case 'MultiPoint':
    case 'LineString':
      return { type: geometry.type, coordinates: moveAll(geometry.coordinates) };
    case 'MultiLineString':
    case 'Polygon':
      return { type: geometry.type, coordinates: geometry.coordinates.map(moveAll) };
    case 'MultiPolygon':
      return { type: geometry.type, coordinates: geometry.coordinates.map((rings) => rings.map(moveAll)) };
    case 'GeometryCollection':
      return { type: geometry.type, geometries: geometry.geometries.map((part) => mapPositions(part, move)) };
  }
}

/** The geometry, saying that its coordinates are in this system. They are not converted. */
export function withCrs(geometry: Geometry, crs: string | undefined): Geometry {
  if (geometry.crs === crs) return geometry;
  const { crs: _, ...shape } = geometry;
  return crs === undefined ? shape : { ...shape, crs };
}

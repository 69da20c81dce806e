import { createRequire } from 'node:module';
import { DataError, invalid, messageOf } from '../data-error.ts';
import type { Geometry, Position } from './geometry.ts';
import { combine, type Part, partsOf, rewind } from './parts.ts';

// Operations in the plane, by JSTS. Its own declarations type everything as `any`, so these name what is used.

export interface Planar {
  buffer(distance: number, quadrantSegments: number): Planar;
  intersection(other: Planar): Planar;
  difference(other: Planar): Planar;
  union(): Planar;
  intersects(other: Planar): boolean;
  covers(other: Planar): boolean;
  isValid(): boolean;
  isEmpty(): boolean;
  getBoundary(): Planar;
  getCentroid(): Planar;
  getInteriorPoint(): Planar;
  getCoordinate(): { x: number; y: number };
  getFactory(): { createGeometryCollection(members: Planar[]): Planar };
}

type Collection = { toArray(): Planar[] };

interface Classes {
  'io/GeoJSONReader': new () => { read(geometry: Geometry): Planar };
  'io/GeoJSONWriter': new () => { write(planar: Planar): Geometry };
  'geom/Coordinate': new (x: number, y: number) => object;
  'algorithm/locate/IndexedPointInAreaLocator': new (area: Planar) => { locate(coordinate: object): number };
  'operation/polygonize/Polygonizer': new () => { add(lines: Planar): void; getPolygons(): Collection };
  'operation/linemerge/LineMerger': new () => { add(lines: Planar): void; getMergedLineStrings(): Collection };
  'simplify/TopologyPreservingSimplifier': { simplify(planar: Planar, tolerance: number): Planar };
}

const EXTERIOR = 2;
const require = createRequire(import.meta.url);
const loaded: Partial<Classes> = {};

function jsts<Name extends keyof Classes>(name: Name): Classes[Name] {
  const known = loaded[name];
  if (known) return known;
  // This gives geometries their methods, which JSTS's own union relies on.
  require('jsts/org/locationtech/jts/monkey.js');
  const found: Classes[Name] = require(`jsts/org/locationtech/jts/${name}.js`).default;
  loaded[name] = found;
  return found;
}

function read(geometry: Geometry): Planar {
  return new (jsts('io/GeoJSONReader'))().read(geometry);
}

/** A polygon that crosses itself becomes the areas that it encloses. */
export function toPlanar(part: Part): Planar {
  const planar = read(part);
  if (part.type !== 'Polygon' || planar.isValid()) return planar;
  const polygonizer = new (jsts('operation/polygonize/Polygonizer'))();
  polygonizer.add(planar.getBoundary().union());
  const holds = areaTest(part);
  const faces = polygonizer.getPolygons().toArray();
  return unionOf(faces.filter((face) => holds(positionOf(face.getInteriorPoint()))));
}

export function fromPlanar(planar: Planar): Part[] {
  return partsOf(new (jsts('io/GeoJSONWriter'))().write(planar))
    .filter((part) => part.type !== 'Polygon' || part.coordinates[0]?.length)
    .map(rewind);
}

export function positionOf(point: Planar): Position {
  const { x, y } = point.getCoordinate();
  return [x, y];
}

export function collectionOf(members: Planar[]): Planar {
  return read(combine([])).getFactory().createGeometryCollection(members);
}

export function unionOf(members: Planar[]): Planar {
  return members[0] && members.length === 1 ? members[0] : collectionOf(members).union();
}

/** Joins lines end to end. */
export function mergeLines(lines: readonly Part[]): Part[] {
  const merger = new (jsts('operation/linemerge/LineMerger'))();
  for (const line of lines) merger.add(read(line));
  return merger.getMergedLineStrings().toArray().flatMap(fromPlanar);
}

/** Douglas–Peucker, keeping any position without which edges would cross or a ring would vanish. */
export function thin(parts: readonly Part[], tolerance: number): Part[] {
  return fromPlanar(jsts('simplify/TopologyPreservingSimplifier').simplify(read(combine(parts)), tolerance));
}

/** Whether a position is in the polygon or on its edge, by an index of its edges. */
export function areaTest(polygon: Part): (position: Position) => boolean {
  const locator = new (jsts('algorithm/locate/IndexedPointInAreaLocator'))(read(polygon));
  const Coordinate = jsts('geom/Coordinate');
  return ([x, y]) => locator.locate(new Coordinate(x, y)) !== EXTERIOR;
}

/** Rounding can defeat an overlay of nearly coincident edges. That is the record's fault, not the run's. */
export function overlaying<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof DataError || !(error instanceof Error) || error.name !== 'TopologyException') throw error;
    throw invalid(`the geometry has edges too close to tell apart (${messageOf(error)}); simplify it first`);
  }
}

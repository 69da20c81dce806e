import { createRequire } from 'node:module';
import { invalid, messageOf } from '../data-error.ts';
import { type Geometry, mapPositions, type Position } from './geometry.ts';
import { combine, type Part, partsOf, rewind } from './parts.ts';
import { polygonTest } from './polygon-test.ts';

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
  getCentroid(): Planar;
  getInteriorPoint(): Planar;
  getCoordinate(): { x: number; y: number };
  getFactory(): { createGeometryCollection(members: Planar[]): Planar };
}

type Collection = { toArray(): Planar[] };

interface Classes {
  'io/GeoJSONReader': new () => { read(geometry: Geometry): Planar };
  'io/GeoJSONWriter': new () => { write(planar: Planar): Geometry };
  'operation/polygonize/Polygonizer': new () => { add(lines: Planar): void; getPolygons(): Collection };
  'operation/linemerge/LineMerger': new () => { add(lines: Planar): void; getMergedLineStrings(): Collection };
  'simplify/TopologyPreservingSimplifier': { simplify(planar: Planar, tolerance: number): Planar };
}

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
  // A union splits lines where they cross themselves, but trusts rings not to.
  polygonizer.add(read({ type: 'MultiLineString', coordinates: part.coordinates }).union());
  const holds = polygonTest(part.coordinates);
  const faces = polygonizer.getPolygons().toArray();
  return unionOf(faces.filter((face) => holds(positionOf(face.getInteriorPoint()))));
}

export function fromPlanar(planar: Planar): Part[] {
  return partsOf(new (jsts('io/GeoJSONWriter'))().write(planar))
    .filter((part) => part.type !== 'Polygon' || part.coordinates[0]?.length)
    .map(rewind);
}

function positionOf(point: Planar): Position {
  const { x, y } = point.getCoordinate();
  return [x, y];
}

export function collectionOf(members: Planar[]): Planar {
  return read(combine([])).getFactory().createGeometryCollection(members);
}

export function unionOf(members: Planar[]): Planar {
  if (members[0] && members.length === 1) return members[0];
  return persisting((prepare) => collectionOf(members.map(prepare)).union());
}

export function intersectionOf(one: Planar, other: Planar): Planar {
  return persisting((prepare) => prepare(one).intersection(prepare(other)));
}

export function differenceOf(one: Planar, other: Planar): Planar {
  return persisting((prepare) => prepare(one).difference(prepare(other)));
}

/** The last is a centimetre in degrees. */
const SNAP_DECIMALS = [11, 9, 8, 7];

/** Edges that differ only by rounding defeat an overlay. On a grid they coincide, so it is tried on ever coarser ones. */
function persisting(work: (prepare: (planar: Planar) => Planar) => Planar): Planar {
  let prepare = (planar: Planar) => planar;
  for (const decimals of SNAP_DECIMALS) {
    try {
      return work(prepare);
    } catch (error) {
      if (!isTopologyFault(error)) throw error;
      prepare = (planar) => snapped(planar, 10 ** decimals);
    }
  }
  return work(prepare);
}

function snapped(planar: Planar, scale: number): Planar {
  const round = (number: number) => Math.round(number * scale) / scale;
  const parts = partsOf(mapPositions(combine(fromPlanar(planar)), ([x, y]) => [round(x), round(y)]));
  return read(combine(parts.map(toPlanar).flatMap(fromPlanar)));
}

const isTopologyFault = (error: unknown) => error instanceof Error && error.name === 'TopologyException';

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

/** An overlay that no grid could save rejects its record, and does not fail the run. */
export function overlaying<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!isTopologyFault(error)) throw error;
    throw invalid(`the geometry has edges too close to tell apart (${messageOf(error)}); simplify it first`);
  }
}

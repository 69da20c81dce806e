import type { Geometry, Position } from './geometry.ts';

/** One point, line or polygon. */
export type Part = Extract<Geometry, { type: 'Point' | 'LineString' | 'Polygon' }>;

export type Box = [minX: number, minY: number, maxX: number, maxY: number];

/** Empty parts are left out. */
export function partsOf(geometry: Geometry): Part[] {
  switch (geometry.type) {
    case 'GeometryCollection':
      return geometry.geometries.flatMap(partsOf);
    case 'MultiPoint':
      return geometry.coordinates.map((coordinates) => ({ type: 'Point', coordinates }));
    case 'MultiLineString':
      return geometry.coordinates.flatMap((coordinates) => partsOf({ type: 'LineString', coordinates }));
    case 'MultiPolygon':
      return geometry.coordinates.flatMap((coordinates) => partsOf({ type: 'Polygon', coordinates }));
    default:
      return geometry.coordinates.length > 0 ? [geometry] : [];
  }
}

/** The simplest geometry that holds the parts. */
export function combine(parts: readonly Part[]): Geometry {
  const bare = parts.map(({ crs: _, ...part }) => part);
  if (bare[0] && bare.length === 1) return bare[0];
  const coordinatesOf = <T extends Part>(list: T[]) => list.map((part): T['coordinates'] => part.coordinates);
  if (bare.every((part) => part.type === 'Polygon')) return { type: 'MultiPolygon', coordinates: coordinatesOf(bare) };
  if (bare.every((part) => part.type === 'Point')) return { type: 'MultiPoint', coordinates: coordinatesOf(bare) };
  if (bare.every((part) => part.type === 'LineString'))
    return { type: 'MultiLineString', coordinates: coordinatesOf(bare) };
  return { type: 'GeometryCollection', geometries: bare };
}

/** A polygon's rings, a line, or a point as a path of one position. */
export function pathsOf(part: Part): Position[][] {
  if (part.type === 'Point') return [[part.coordinates]];
  return part.type === 'LineString' ? [part.coordinates] : part.coordinates;
}

export function positionsOf(parts: readonly Part[]): Position[] {
  return parts.flatMap(pathsOf).flat();
}

export function mapPaths(part: Part, change: (path: Position[]) => Position[]): Part {
  if (part.type === 'Point') return part;
  return part.type === 'LineString'
    ? { type: part.type, coordinates: change(part.coordinates) }
    : { type: part.type, coordinates: part.coordinates.map((ring) => change(ring)) };
}

export function boxAround(positions: readonly Position[]): Box {
  const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const position of positions) {
    box[0] = Math.min(box[0], position[0]);
    box[1] = Math.min(box[1], position[1]);
    box[2] = Math.max(box[2], position[0]);
    box[3] = Math.max(box[3], position[1]);
  }
  return box;
}

export function boxesMeet(a: Box, b: Box): boolean {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

export function between(a: Position, b: Position, share: number): Position {
  return [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];
}

const MOST_PIECES = 2048;

/** Adds positions along each edge longer than `step`, so that it keeps its course in another system. */
export function densify(part: Part, step: number): Part {
  return mapPaths(part, (path) =>
    path.flatMap((to, index) => {
      const from = path[index - 1] ?? to;
      const pieces = Math.min(MOST_PIECES, Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / step));
      if (pieces <= 1) return [to];
      return [...Array.from({ length: pieces - 1 }, (_, piece) => between(from, to, (piece + 1) / pieces)), to];
    }),
  );
}

/** Twice the area, positive if the ring runs anticlockwise. */
function turning(ring: readonly Position[]): number {
  return ring.reduce((sum, [x, y], index) => {
    const [lastX, lastY] = ring[index - 1] ?? [x, y];
    return sum + (lastX - x) * (lastY + y);
  }, 0);
}

/** Outer rings run anticlockwise and holes clockwise, as RFC 7946 asks. */
export function rewind(part: Part): Part {
  if (part.type !== 'Polygon') return part;
  const coordinates = part.coordinates.map((ring, index) =>
    turning(ring) > 0 === (index === 0) ? ring : ring.toReversed(),
  );
  return { type: 'Polygon', coordinates };
}

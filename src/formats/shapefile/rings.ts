import type { Geometry, Position } from '../../values/geometry/geometry.ts';

type Ring = Position[];

/**
 * A shapefile lists rings in any order, outlines clockwise and holes against the clock. GeoJSON groups them, and turns
 * the other way. A hole that lies in no outline is one that was drawn the wrong way round.
 */
export function toPolygon(rings: Ring[]): Geometry {
  const measured = rings.map((ring) => ({ ring, area: signedArea(ring) }));
  const outlines = measured
    .filter(({ area }) => area <= 0)
    .map(({ ring, area }) => ({ ring, area, holes: [] as Ring[] }));
  const smallestFirst = outlines.toSorted((one, other) => other.area - one.area);
  const strays: Ring[][] = [];
  for (const { ring, area } of measured.filter(({ area }) => area > 0)) {
    const owner = smallestFirst.find((outline) => -outline.area > area && surrounds(outline.ring, ring));
    if (owner) owner.holes.push(ring);
    else strays.push([ring]);
  }
  const polygons = [...outlines.map(({ ring, holes }) => [ring, ...holes].map((one) => one.toReversed())), ...strays];
  const [only, second] = polygons;
  return only && !second ? { type: 'Polygon', coordinates: only } : { type: 'MultiPolygon', coordinates: polygons };
}

/** Twice the area, positive against the clock. Measured from the first position, so that far-off rings lose no digits. */
function signedArea(ring: Ring): number {
  const [x0 = 0, y0 = 0] = ring[0] ?? [];
  return ring.reduce((sum, [x, y], i) => {
    const [nextX, nextY] = ring[i + 1] ?? [x0, y0];
    return sum + (x - x0) * (nextY - y0) - (nextX - x0) * (y - y0);
  }, 0);
}

/** A hole may touch its outline at a corner, but not along an edge, so the middle of an edge tells. */
function surrounds(outline: Ring, [[x0, y0] = [0, 0], [x1, y1] = [x0, y0]]: Ring): boolean {
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  let isInside = false;
  for (const [i, [fromX, fromY]] of outline.entries()) {
    const [toX, toY] = outline[i + 1] ?? [fromX, fromY];
    if (fromY > y !== toY > y && x < fromX + ((toX - fromX) * (y - fromY)) / (toY - fromY)) isInside = !isInside;
  }
  return isInside;
}

import { createRequire } from 'node:module';
import type * as Turf from '@turf/boolean-point-in-polygon';
import type { Position } from './geometry.ts';
import { boxAround } from './parts.ts';

let turf: typeof Turf | undefined;

/**
 * Whether a position is in the polygon or on its edge. Only edges at the position's height can decide that,
 * so each horizontal band gets a copy of the polygon that takes short cuts above and below it.
 */
export function polygonTest(rings: readonly Position[][]): (position: Position) => boolean {
  const library: typeof Turf = turf ?? createRequire(import.meta.url)('@turf/boolean-point-in-polygon');
  turf = library;
  const [, south, , north] = boxAround(rings[0] ?? []);
  const count = Math.sqrt(rings.reduce((sum, ring) => sum + ring.length, 0));
  const bandOf = (position: Position) => Math.floor(((position[1] - south) / (north - south || 1)) * count);
  const copies = new Map<number, { type: 'Polygon'; coordinates: Position[][] }>();

  function shortened(ring: Position[], band: number): Position[] {
    const sides = ring.map((position) => Math.sign(bandOf(position) - band));
    return ring.filter((_, index) => {
      const side = sides[index];
      return side === 0 || side !== sides[index - 1] || side !== sides[index + 1];
    });
  }

  return (position) => {
    const band = bandOf(position);
    let copy = copies.get(band);
    if (!copy) {
      copy = { type: 'Polygon', coordinates: rings.map((ring) => shortened(ring, band)) };
      copies.set(band, copy);
    }
    return library.booleanPointInPolygon(position, copy);
  };
}

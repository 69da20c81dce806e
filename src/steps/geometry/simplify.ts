import * as z from 'zod';
import { shortFor } from '../../pipeline/specs.ts';
import { defineStep } from '../../pipeline/step.ts';
import { isInDegrees, reproject } from '../../values/geometry/crs.ts';
import { flatParts } from '../../values/geometry/figure.ts';
import { metresBetween } from '../../values/geometry/geodesic.ts';
import { type Geometry, mapPositions, type Position, withCrs } from '../../values/geometry/geometry.ts';
import { combine, partsOf, positionsOf } from '../../values/geometry/parts.ts';
import { thin } from '../../values/geometry/topology.ts';
import { compileDistance, distanceSpec } from './distance.ts';
import { geometryOf, reshaping } from './record-geometry.ts';

const tolerance = distanceSpec.describe('How far the outline may move on the ground, such as `10m`.');

export const simplify = defineStep({
  name: 'simplify',
  summary: 'Drops the positions that matter less than a tolerance. No ring vanishes or comes to cross another.',
  options: z.union([tolerance, z.strictObject({ tolerance })], {
    error: (issue) =>
      typeof issue.input === 'number' ? `give the tolerance a unit, as in ${issue.input}m` : undefined,
  }),
  example: {
    input: [{ geometry: 'LINESTRING (0 0, 1 0.0001, 2 0)' }],
    steps: '- simplify: 20m',
    output: [
      {
        geometry: {
          type: 'LineString',
          coordinates: [
            [0, 0],
            [2, 0],
          ],
        },
      },
    ],
  },
  link(_, { at, rowNames }) {
    const metres = compileDistance(shortFor(at, 'tolerance'), rowNames, 'positive');
    return reshaping((row, scope) => simplified(geometryOf(row), metres(scope, row)));
  },
});

function simplified(geometry: Geometry, metres: number): Geometry {
  const parts = flatParts(geometry);
  const [perX, perY] = largestScale(positionsOf(parts), geometry.crs);
  // Stretching keeps straight edges straight. The positions that stay are looked up, so they stay exact.
  const originals = new Map<string, Position>();
  const stretched = mapPositions(combine(parts), (position) => {
    const moved: Position = [position[0] * perX, position[1] * perY];
    originals.set(moved.join(), position);
    return moved;
  });
  const kept = combine(thin(partsOf(stretched), metres));
  return withCrs(
    mapPositions(kept, (moved) => originals.get(moved.join()) ?? moved),
    geometry.crs,
  );
}

const SAMPLES = 16;

/** Metres on the ground in a unit of x and of y, where those are longest, so that the tolerance holds everywhere. */
function largestScale(positions: Position[], crs: string | undefined): [number, number] {
  const nudge = isInDegrees(crs) ? 1e-5 : 1;
  const every = Math.ceil(positions.length / SAMPLES);
  const nearestEquator = positions.reduce((a, b) => (Math.abs(b[1]) < Math.abs(a[1]) ? b : a));
  const samples = [nearestEquator, ...positions.filter((_, index) => index % every === 0)];
  const scaleAlong = (dx: number, dy: number) =>
    samples.map(([x, y]) => {
      const coordinates: Position[] = [
        [x, y],
        [x > 0 ? x - dx : x + dx, y > 0 ? y - dy : y + dy],
      ];
      const [from, to] = positionsOf(partsOf(reproject(withCrs({ type: 'LineString', coordinates }, crs), undefined)));
      return from && to ? metresBetween(from, to) / nudge : 0;
    });
  return [Math.max(...scaleAlong(nudge, 0)), Math.max(...scaleAlong(0, nudge))];
}

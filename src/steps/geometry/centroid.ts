import * as z from 'zod';
import { defineStep } from '../../pipeline/step.ts';
import { invalid } from '../../values/data-error.ts';
import { fromDegrees, inDegrees } from '../../values/geometry/degrees.ts';
import { flatParts } from '../../values/geometry/figure.ts';
import { localPlane, middleOf } from '../../values/geometry/geodesic.ts';
import { type Geometry, mapPositions, type Position, withCrs } from '../../values/geometry/geometry.ts';
import { densify, type Part, partsOf, positionsOf } from '../../values/geometry/parts.ts';
import { collectionOf, fromPlanar, type Planar, toPlanar } from '../../values/geometry/topology.ts';
import { geometryOf, reshaping } from './record-geometry.ts';

export const centroid = defineStep({
  name: 'centroid',
  summary: 'Replaces the geometry with the point at its centre of gravity on the ground.',
  options: z.strictObject({
    inside: z
      .boolean()
      .default(false)
      .describe('Gives a point that is sure to be on the geometry, as the centre of a ring or a crescent is not.'),
  }),
  example: {
    input: [{ geometry: 'POLYGON ((9 -1, 11 -1, 11 1, 9 1, 9 -1))' }],
    steps: '- centroid: {}',
    output: [{ geometry: { type: 'Point', coordinates: [10, 0] } }],
  },
  link: ({ inside }) => reshaping((row) => (inside ? pointInside : centreOf)(geometryOf(row))),
});

function pointOf(parts: Part[], find: (whole: Planar) => Planar): Position {
  const planars = parts.map(toPlanar).filter((planar) => !planar.isEmpty());
  const [found] = planars.length > 0 ? fromPlanar(find(collectionOf(planars))) : [];
  if (found?.type !== 'Point') throw invalid('geometry is a polygon that encloses nothing');
  return found.coordinates;
}

function pointInside(geometry: Geometry): Geometry {
  const coordinates = pointOf(flatParts(geometry), (whole) => whole.getInteriorPoint());
  return withCrs({ type: 'Point', coordinates }, geometry.crs);
}

/** In degrees. Longer edges would bend visibly on the local map. */
const STEP = 0.25;

function centreOf(geometry: Geometry): Geometry {
  const parts = inDegrees(geometry).map((part) => densify(part, STEP));
  if (geometry.type === 'Point') return geometry;
  const { onto, back } = localPlane(middleOf(positionsOf(parts).filter(isNotRepeated)), 'area');
  const flat = parts.flatMap((part) => partsOf(mapPositions(part, onto)));
  const [lon, lat] = back(pointOf(flat, (whole) => whole.getCentroid()));
  return fromDegrees([{ type: 'Point', coordinates: [rounded(lon), rounded(lat)] }], geometry.crs);
}

/** A ring's first position would count twice, and pull the map's centre off that of a symmetric shape. */
function isNotRepeated([x, y]: Position, index: number, all: Position[]): boolean {
  return index === 0 || x !== all[0]?.[0] || y !== all[0][1];
}

/** To a tenth of a millimetre, which drops the noise of the round trip. Adding 0 turns -0 into 0. */
const rounded = (degrees: number) => Math.round(degrees * 1e9) / 1e9 + 0;

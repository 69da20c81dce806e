import * as z from 'zod';
import { shortFor } from '../../pipeline/specs.ts';
import { defineStep } from '../../pipeline/step.ts';
import { bufferOf } from '../../values/geometry/buffer.ts';
import { compileDistance, distanceSpec } from './distance.ts';
import { geometryOf, reshaping } from './record-geometry.ts';

const distance = distanceSpec.describe(
  'How far on the ground, such as `500m`. A negative one shrinks an area, whose geometry is null if nothing is left.',
);

export const buffer = defineStep({
  name: 'buffer',
  summary: 'Replaces the geometry with the area within a distance of it.',
  options: z.union([distance, z.strictObject({ distance })], {
    error: (issue) => (typeof issue.input === 'number' ? `give the distance a unit, as in ${issue.input}m` : undefined),
  }),
  example: {
    input: [{ geometry: { type: 'Point', coordinates: [18.96, 69.65] } }],
    steps: `
- buffer: 1km
- measure: { area: km2 }
- set:
    area: \${{ round(row.area, 2) }}
- select: [area]`,
    output: [{ area: 3.14 }],
  },
  link(_, { at, rowNames }) {
    const metres = compileDistance(shortFor(at, 'distance'), rowNames, 'any');
    return reshaping((row, scope) => bufferOf(geometryOf(row), metres(scope, row)));
  },
});

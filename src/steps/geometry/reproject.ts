import * as z from 'zod';
import { shortFor } from '../../pipeline/specs.ts';
import { defineStep } from '../../pipeline/step.ts';
import { reproject as convert, requireDegrees } from '../../values/geometry/crs.ts';
import { mapPositions, withCrs } from '../../values/geometry/geometry.ts';
import { compileCrs, crsOption } from './crs-option.ts';
import { geometryOf, reshaping } from './record-geometry.ts';

const to = crsOption.describe('The system to convert to: a code such as `EPSG:3857`, proj text or WKT.');

export const reproject = defineStep({
  name: 'reproject',
  summary: 'Converts the geometry to another coordinate system.',
  options: z.union([
    to,
    z.strictObject({
      to,
      from: crsOption.optional().describe('The system of a geometry that names none. Default: WGS84.'),
    }),
  ]),
  example: {
    input: [{ geometry: { type: 'Point', coordinates: [0, 0], crs: 'EPSG:3857' } }],
    steps: '- reproject: EPSG:4326',
    output: [{ geometry: { type: 'Point', coordinates: [0, 0] } }],
  },
  link(_, { at, rowNames }) {
    const target = compileCrs(shortFor(at, 'to'), rowNames);
    const assumed = compileCrs(at.at('from'), rowNames);
    return reshaping((row, scope) => {
      const given = geometryOf(row);
      const geometry = withCrs(given, given.crs ?? assumed(scope, row));
      const crs = target(scope, row);
      // Metres that name no system must not pass for converted.
      return crs === undefined && geometry.crs === undefined
        ? mapPositions(geometry, requireDegrees)
        : convert(geometry, crs);
    });
  },
});

import * as z from 'zod';
import { fieldName } from '../../pipeline/specs.ts';
import { defineStep, ownRecord } from '../../pipeline/step.ts';
import { fieldWriter } from '../../values/fields.ts';
import { reproject, requireDegrees } from '../../values/geometry/crs.ts';
import { pathLength, ringArea } from '../../values/geometry/geodesic.ts';
import { mapPositions } from '../../values/geometry/geometry.ts';
import { type Part, partsOf, pathsOf } from '../../values/geometry/parts.ts';
import { areaUnits, lengthUnits, metresIn, squareMetresIn } from '../../values/geometry/units.ts';
import { copyRow } from '../../values/value.ts';
import { geometryOf } from './record-geometry.ts';

function quantity<Unit extends string>(units: readonly [Unit, ...Unit[]]) {
  const unit = z.enum(units);
  const long = z.strictObject({
    unit: unit.default(units[0]).describe('The unit.'),
    as: fieldName.optional().describe('The field to write.'),
  });
  return z.union([unit.transform((name) => ({ unit: name, as: undefined })), long]).optional();
}

function areaOf(part: Part): number {
  if (part.type !== 'Polygon') return 0;
  return part.coordinates.reduce((sum, ring, index) => sum + (index === 0 ? 1 : -1) * ringArea(ring), 0);
}

function lengthOf(part: Part): number {
  return pathsOf(part).reduce((sum, path) => sum + pathLength(path), 0);
}

export const measure = defineStep({
  name: 'measure',
  summary: 'Adds the `area` and `length` of the geometry on the ground. With no options, both, in m² and m.',
  options: z.strictObject({
    area: quantity(areaUnits).describe('Measures the area, in this unit.'),
    length: quantity(lengthUnits).describe("Measures the length of lines and of areas' edges, in this unit."),
  }),
  example: {
    input: [{ geometry: 'LINESTRING (0 0, 1 0)' }],
    steps: `
- measure: { length: km }
- set:
    length: \${{ round(row.length, 3) }}`,
    output: [{ geometry: 'LINESTRING (0 0, 1 0)', length: 111.319 }],
  },
  link({ area, length }) {
    const wanted = [
      {
        on: area || !length,
        of: areaOf,
        per: squareMetresIn[area?.unit ?? 'm2'],
        write: fieldWriter(area?.as ?? 'area'),
      },
      {
        on: length || !area,
        of: lengthOf,
        per: metresIn[length?.unit ?? 'm'],
        write: fieldWriter(length?.as ?? 'length'),
      },
    ].filter(({ on }) => on);
    return {
      gives: ownRecord,
      start: (_, out) => ({
        each(row) {
          const parts = partsOf(mapPositions(reproject(geometryOf(row), undefined), requireDegrees));
          const measured = copyRow(row);
          for (const { of, per, write } of wanted)
            write(measured, parts.reduce((sum, part) => sum + of(part), 0) / per);
          out.send(measured);
        },
      }),
    };
  },
});

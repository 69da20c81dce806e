import * as z from 'zod';
import { fieldName } from '../../pipeline/specs.ts';
import { defineStep } from '../../pipeline/step.ts';
import { fieldRemover, fieldWriter } from '../../values/fields.ts';
import { Figure } from '../../values/geometry/figure.ts';
import { overlaying } from '../../values/geometry/topology.ts';
import { lengthUnits, metresIn } from '../../values/geometry/units.ts';
import { copyRow, type Row } from '../../values/value.ts';
import { joinedOwnership, joinerOptions, makeJoiner } from '../joiner.ts';
import { linkOtherSide, otherFileOptions, otherSideOptions } from '../other-side.ts';
import { compileDistance, distanceSpec } from './distance.ts';
import { geometryOf, plainPosition } from './record-geometry.ts';
import { SpatialIndex } from './spatial-index.ts';

const spec = z.strictObject({
  ...otherSideOptions,
  match: z
    .enum(['intersects', 'contains', 'inside', 'nearest'])
    .default('intersects')
    .describe('Our geometry touches theirs, holds all of theirs, or lies wholly in theirs; or theirs is the nearest.'),
  within: distanceSpec
    .optional()
    .describe('Matches all within this distance, such as `500m`, nearest first. With `nearest`, how far to look.'),
  distance: fieldName.optional().describe('With `within` or `nearest`: a field for the distance to each match.'),
  unit: z.enum(lengthUnits).default('m').describe('The unit of that field.'),
  ...joinerOptions,
  ...otherFileOptions,
});

const relations = {
  intersects: (ours: Figure, theirs: Figure) => ours.intersects(theirs),
  contains: (ours: Figure, theirs: Figure) => ours.contains(theirs),
  inside: (ours: Figure, theirs: Figure) => theirs.contains(ours),
};

export const spatialJoin = defineStep({
  name: 'spatialJoin',
  summary: 'Adds fields from the records of a file, or of another step, whose geometry meets or is near this one.',
  options: spec,
  ports: { unmatched: 'the records without a match' },
  example: {
    files: { 'resources/zones.csv': 'zone,geometry\nharbour,"POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))"\n' },
    input: [{ geometry: { type: 'Point', coordinates: [1, 1] } }],
    steps: `
- spatialJoin:
    file: resources/zones.csv
    fields: [zone]`,
    output: [{ geometry: { type: 'Point', coordinates: [1, 1] }, zone: 'harbour' }],
  },
  link(options, linker) {
    const { at, rowNames } = linker;
    const { match, fields, distance, unit } = options;
    const within = options.within === undefined ? undefined : compileDistance(at.at('within'), rowNames, 'positive');
    if (within && (match === 'contains' || match === 'inside'))
      at.at('within').error(`"within" is a distance, which means nothing to "match: ${match}"`, 'key');
    if (distance !== undefined && !within && match !== 'nearest')
      at.at('distance').error('"distance" names the field for the distance; add "within" or "match: nearest"', 'key');
    const other = linkOtherSide(options, linker, (source) => new SpatialIndex(source, { fields }), fields ?? []);
    if (!other) return undefined;

    const taken = fields && distance !== undefined ? [...fields, distance] : fields;
    const joiner = makeJoiner({ ...options, fields: taken }, 'the geometry');
    const writeDistance = distance === undefined ? undefined : fieldWriter(distance);
    const dropDistance = distance === undefined ? undefined : fieldRemover([distance]);

    function withDistance({ row, metres }: Near): Row {
      if (!writeDistance) return row;
      const copy = copyRow(row);
      writeDistance(copy, metres / metresIn[unit]);
      return copy;
    }

    function matchesOf(ours: Figure, index: SpatialIndex, limit: number | undefined): Row[] {
      if (match === 'nearest') {
        const bound = index.nearby(ours)?.figure.metresTo(ours) ?? 0;
        return near(ours, index, Math.min(bound + 1, limit ?? Infinity))
          .slice(0, 1)
          .map(withDistance);
      }
      if (limit !== undefined) return near(ours, index, limit).map(withDistance);
      const related = relations[match];
      return index
        .around(ours, 0)
        .filter(({ figure }) => related(ours, figure))
        .map(({ row }) => row);
    }

    // Points in areas is the commonest join by far, and needs no figure made of each point.
    const looksUpPoints = !within && (match === 'intersects' || match === 'inside');

    return {
      side: other.side,
      gives: joinedOwnership,
      start(run, out) {
        const send = joiner(out);

        function joinFigure(row: Row, index: SpatialIndex): void {
          const limit = within?.(run.scope, row);
          const matches = overlaying(() => matchesOf(new Figure(geometryOf(row)), index, limit));
          // A join leaves a record's own fields alone, but a distance from an earlier join must give way.
          send(dropDistance && !options.into && matches.length > 0 ? dropDistance(row) : row, matches);
        }

        return other.start(run, (row, index) => {
          const position = looksUpPoints && plainPosition(row);
          if (position) send(row, index.at(position));
          else joinFigure(row, index);
        });
      },
    };
  },
});

type Near = { row: Row; metres: number };

/** Nearest first, and of equals the first in the source. */
function near(ours: Figure, index: SpatialIndex, limit: number): Near[] {
  return index
    .around(ours, limit)
    .map(({ row, figure }) => ({ row, metres: ours.metresTo(figure) }))
    .filter(({ metres }) => metres <= limit)
    .sort((a, b) => a.metres - b.metres);
}

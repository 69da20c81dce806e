import * as z from 'zod';
import { defineStep, ownRecord } from '../../pipeline/step.ts';
import type { Key } from '../../values/compare.ts';
import { keyReader } from '../../values/fields.ts';
import { reproject } from '../../values/geometry/crs.ts';
import { flatParts } from '../../values/geometry/figure.ts';
import { type Geometry, withCrs } from '../../values/geometry/geometry.ts';
import { combine } from '../../values/geometry/parts.ts';
import { fromPlanar, mergeLines, overlaying, type Planar, toPlanar, unionOf } from '../../values/geometry/topology.ts';
import { grouping, groupOptions } from '../aggregates.ts';
import { geometryOf, withGeometry } from './record-geometry.ts';

type Members = { crs: string | undefined; planars: Planar[] };

export const dissolve = defineStep({
  name: 'dissolve',
  summary: "Merges the geometries of each group into one, in the coordinate system of the group's first record.",
  options: z.strictObject(groupOptions),
  example: {
    input: [
      { road: 'A1', geometry: 'LINESTRING (0 0, 1 0)' },
      { road: 'A1', geometry: 'LINESTRING (1 0, 2 1)' },
    ],
    steps: `
- dissolve:
    by: road
    fields:
      pieces: { count: "*" }`,
    output: [
      {
        road: 'A1',
        pieces: 2,
        geometry: {
          type: 'LineString',
          coordinates: [
            [0, 0],
            [1, 0],
            [2, 1],
          ],
        },
      },
    ],
  },
  link(options, { at }) {
    for (const name of Object.keys(options.fields)) {
      if (name === 'geometry' || options.by?.includes(name))
        at.at('fields', name).error(`the result has "${name}" already; choose another name`, 'key');
    }
    const makeGroups = grouping(options);
    const groupKey = keyReader(options.by ?? []);
    return {
      gives: ownRecord,
      start({ deadline }, out) {
        const groups = makeGroups();
        const shapes = new Map<Key, Members>();
        return {
          each(row) {
            const geometry = geometryOf(row);
            const key = groupKey(row);
            const members = shapes.get(key) ?? { crs: geometry.crs, planars: [] };
            const planars = overlaying(() => flatParts(reproject(geometry, members.crs)).map(toPlanar));
            groups.add(row);
            for (const planar of planars) members.planars.push(planar);
            shapes.set(key, members);
          },
          async end() {
            for (const row of groups.results()) {
              const members = shapes.get(groupKey(row));
              if (members)
                out.send(
                  withGeometry(
                    row,
                    overlaying(() => merged(members)),
                  ),
                );
              await deadline.checkpoint();
            }
          },
        };
      },
    };
  },
});

function merged({ crs, planars }: Members): Geometry {
  const parts = fromPlanar(unionOf(planars));
  const lines = mergeLines(parts.filter(({ type }) => type === 'LineString'));
  return withCrs(combine([...parts.filter(({ type }) => type !== 'LineString'), ...lines]), crs);
}

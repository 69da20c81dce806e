import * as z from 'zod';
import { defineStep } from '../../pipeline/step.ts';
import { reproject } from '../../values/geometry/crs.ts';
import { Figure, type Piece } from '../../values/geometry/figure.ts';
import { type Geometry, withCrs } from '../../values/geometry/geometry.ts';
import { combine, type Part } from '../../values/geometry/parts.ts';
import { differenceOf, fromPlanar, intersectionOf, overlaying, unionOf } from '../../values/geometry/topology.ts';
import { linkOtherSide, otherFileOptions, otherSideOptions } from '../other-side.ts';
import { geometryOf, withGeometry } from './record-geometry.ts';
import { SpatialIndex } from './spatial-index.ts';

export const clip = defineStep({
  name: 'clip',
  summary: 'Keeps what lies inside the areas of a file, or of another step, and cuts what crosses their edge.',
  options: z.strictObject({ ...otherSideOptions, ...otherFileOptions }),
  ports: { outside: 'the records, and the cut-off parts of records, that lie outside' },
  example: {
    files: { 'resources/zones.csv': 'zone,geometry\nharbour,"POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))"\n' },
    input: [{ geometry: 'LINESTRING (1 1, 5 1)' }],
    steps: '- clip: { file: resources/zones.csv }',
    output: [
      {
        geometry: {
          type: 'LineString',
          coordinates: [
            [1, 1],
            [2, 1],
          ],
        },
      },
    ],
  },
  link(options, linker) {
    const other = linkOtherSide(options, linker, (source) => new SpatialIndex(source, { areasOnly: true }), []);
    if (!other) return undefined;
    return {
      side: other.side,
      start(run, out) {
        const outside = out.port('outside');
        return other.start(run, (row, index) => {
          const divided = overlaying(() => divide(geometryOf(row), index));
          if (divided === 'inside') return out.send(row);
          if (divided === 'outside') return outside.send(row);
          out.send(withGeometry(row, divided.inside));
          outside.send(withGeometry(row, divided.outside));
        });
      },
    };
  },
});

function divide(
  geometry: Geometry,
  index: SpatialIndex,
): 'inside' | 'outside' | Record<'inside' | 'outside', Geometry> {
  const ours = new Figure(geometry);
  const clippers = index.around(ours, 0).map(({ figure }) => figure);
  const crs = clippers.every((clipper) => clipper.geometry.crs === geometry.crs) ? geometry.crs : undefined;
  const areas = clippers.flatMap((clipper) => clipper.piecesIn(crs));
  const halves = ours.piecesIn(crs).map((piece) => cut(piece, areas));
  const inside = halves.flatMap(([within]) => within);
  const outside = halves.flatMap(([, without]) => without);
  if (inside.length === 0) return 'outside';
  if (outside.length === 0) return 'inside';
  const restore = (parts: Part[]) => reproject(withCrs(combine(parts), crs), geometry.crs);
  return { inside: restore(inside), outside: restore(outside) };
}

function cut(piece: Piece, areas: readonly Piece[]): [inside: Part[], outside: Part[]] {
  const met = areas.filter((area) => area.meets(piece));
  if (met.length === 0) return [[], [piece.part]];
  if (piece.part.type === 'Point') return [[piece.part], []];
  const mask = unionOf(met.map(({ planar }) => planar));
  // Where two areas only touch, what they share is a line, which is no part of an area.
  const inside = fromPlanar(intersectionOf(piece.planar, mask)).filter(({ type }) => type === piece.part.type);
  return [inside, fromPlanar(differenceOf(piece.planar, mask))];
}

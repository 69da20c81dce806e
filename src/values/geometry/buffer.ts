import { invalid } from '../data-error.ts';
import { cutAtAntimeridian, fromDegrees, inDegrees } from './degrees.ts';
import { LONGEST_DEGREE, localPlane, MEAN_RADIUS, metresBetween, middleOf, RADIANS } from './geodesic.ts';
import { type Geometry, mapPositions, type Position } from './geometry.ts';
import { boxAround, densify, type Part, partsOf, pathsOf, positionsOf, rewind } from './parts.ts';
import { differenceOf, fromPlanar, toPlanar, unionOf } from './topology.ts';

/** Beyond this, a buffer could hold both poles, and no ring would say which side is inside. */
const MOST_METRES = 5_000_000;
/** Within this distance of its centre, a local map is true to 0.04%. */
const REACH = 300_000;
/** A circle has 64 sides, which fall short of it by 0.12% at most. */
const QUADRANT_SIDES = 16;

/** All within `metres` on the ground, in the geometry's own system. A negative distance shrinks areas, maybe to null. */
export function bufferOf(geometry: Geometry, metres: number): Geometry | null {
  if (Math.abs(metres) > MOST_METRES) throw invalid('a buffer is at most 5000km');
  const all = inDegrees(geometry);
  const areas = all.filter(({ type }) => type === 'Polygon');
  const parts = metres > 0 ? all : areas;
  const buffered = metres === 0 ? areas : merge(parts.map((part) => bufferPart(part, metres)));
  return buffered.length === 0 ? null : fromDegrees(buffered.map(rewind), geometry.crs);
}

function merge(groups: Part[][]): Part[] {
  return groups.length > 1 ? fromPlanar(unionOf(groups.flat().map(toPlanar))) : groups.flat();
}

/** The longest edge, in metres, that bends by under a thousandth of the distance between degrees and a local map. */
function stepFor(part: Part, metres: number): number {
  const [, south, , north] = boxAround(positionsOf([part]));
  const latitude = Math.min(89.9, Math.max(-south, north, 45) + Math.abs(metres) / LONGEST_DEGREE);
  const bend = Math.max(0.01, Math.abs(metres) / 1000);
  return Math.min(REACH / 3, Math.sqrt((4 * MEAN_RADIUS * bend) / Math.tan(latitude * RADIANS)));
}

function bufferPart(given: Part, metres: number): Part[] {
  const step = stepFor(given, metres);
  const part = densify(given, step / LONGEST_DEGREE);
  const positions = positionsOf([part]);
  const centre = middleOf(positions);
  if (positions.every((position) => metresBetween(centre, position) <= REACH)) return bufferLocally(part, metres, step);

  // No one map is true over so large a shape, so each stretch of its edge gets its own.
  const margins = pathsOf(part)
    .flatMap(stretchesOf)
    .map((coordinates) => bufferLocally({ type: 'LineString', coordinates }, Math.abs(metres), step));
  if (metres > 0) return merge(part.type === 'Polygon' ? [[given], ...margins] : margins);
  return fromPlanar(differenceOf(toPlanar(given), unionOf(margins.flat().map(toPlanar))));
}

/** Neighbours share an edge, so that their round ends do not coincide. */
function stretchesOf(path: Position[]): Position[][] {
  const stretches: Position[][] = [];
  let stretch: Position[] = [];
  for (const position of path) {
    if (stretch.length > 2 && metresBetween(stretch[0] ?? position, position) > REACH) {
      stretches.push(stretch);
      stretch = stretch.slice(-2);
    }
    stretch.push(position);
  }
  return [...stretches, stretch];
}

function bufferLocally(part: Part, metres: number, step: number): Part[] {
  const { onto, back } = localPlane(middleOf(positionsOf([part])), 'distance');
  const flat = part.type === 'Point' ? [circle(metres)] : bufferFlat(mapPositions(part, onto), metres);
  return cutAtAntimeridian(flat.flatMap((area) => partsOf(mapPositions(densify(area, step), back))));
}

function bufferFlat(geometry: Geometry, metres: number): Part[] {
  return partsOf(geometry).flatMap((part) => fromPlanar(toPlanar(part).buffer(metres, QUADRANT_SIDES)));
}

function circle(radius: number): Part {
  const sides = 4 * QUADRANT_SIDES;
  const ring = Array.from({ length: sides + 1 }, (_, side): Position => {
    const angle = ((side % sides) / sides) * 2 * Math.PI;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
  return { type: 'Polygon', coordinates: [ring] };
}

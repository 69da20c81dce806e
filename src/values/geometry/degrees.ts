import { isInDegrees, reproject, requireDegrees } from './crs.ts';
import { type Geometry, mapPositions, type Position, withCrs } from './geometry.ts';
import { boxAround, combine, densify, mapPaths, type Part, partsOf, pathsOf, positionsOf } from './parts.ts';
import { differenceOf, fromPlanar, intersectionOf, type Planar, toPlanar, unionOf } from './topology.ts';

/** In a projection's units. An edge of a kilometre bends by centimetres between systems. */
const PROJECTED_STEP = 1000;

/** The geometry's parts in WGS84, none crossing the antimeridian, so that they can be treated as flat. */
export function inDegrees(geometry: Geometry): Part[] {
  if (geometry.crs === undefined) return cutAtAntimeridian(partsOf(geometry));
  const parts = partsOf(geometry);
  const dense = isInDegrees(geometry.crs) ? parts : parts.map((part) => densify(part, PROJECTED_STEP));
  return cutAtAntimeridian(partsOf(reproject(withCrs(combine(dense), geometry.crs), undefined)));
}

/** Parts in WGS84, as one geometry in `crs`. */
export function fromDegrees(parts: readonly Part[], crs: string | undefined): Geometry {
  return reproject(combine(parts), crs);
}

/** Whether the edge takes the short way, over the antimeridian. One along a pole, or from -180 to 180, does not. */
function jumps(from: Position, to: Position): boolean {
  const span = Math.abs(to[0] - from[0]);
  return span > 180 && Math.abs(span - 360) > 1e-9 && Math.min(Math.abs(from[1]), Math.abs(to[1])) < 90;
}

function crosses(part: Part): boolean {
  let found = false;
  for (const path of pathsOf(part)) {
    let last: Position | undefined;
    for (const position of path) {
      requireDegrees(position);
      found ||= Math.abs(position[0]) > 180.000001 || (last !== undefined && jumps(last, position));
      last = position;
    }
  }
  return found;
}

/** Throws a `DataError` for coordinates that cannot be degrees. */
export function cutAtAntimeridian(parts: Part[]): Part[] {
  return parts.some(crosses) ? parts.flatMap((part) => (crosses(part) ? cut(part) : part)) : parts;
}

function cut(part: Part): Part[] {
  if (part.type === 'Point') return shift([part], -360 * Math.sign(part.coordinates[0]));
  if (part.type === 'LineString') return intoRange(mapPaths(part, unwrap));
  const [outer, ...holes] = part.coordinates.map((ring): Planar => {
    const pieces = intoRange({ type: 'Polygon', coordinates: [closeOverPole(unwrap(ring))] });
    return unionOf(pieces.map(toPlanar));
  });
  return outer ? fromPlanar(holes.reduce(differenceOf, outer)) : [];
}

/** Lets longitudes run on past 180 instead of jumping. */
function unwrap(path: Position[]): Position[] {
  if (!path.some((position, index) => jumps(path[index - 1] ?? position, position))) return path;
  let turns = 0;
  return path.map((position, index) => {
    const [x, ...rest] = position;
    const span = x - (path[index - 1]?.[0] ?? x);
    if (Math.abs(span) > 180) turns -= Math.round(span / 360);
    return [x + 360 * turns, ...rest];
  });
}

/** A ring that has gone round the world encloses the nearer pole. */
function closeOverPole(ring: Position[]): Position[] {
  const [first, last] = [ring[0], ring.at(-1)];
  if (!first || !last || first[0] === last[0]) return ring;
  const [, south, , north] = boxAround(ring);
  const pole = south + north < 0 ? -90 : 90;
  // Going to the pole from the position nearest to it crosses no edge.
  const start = ring.findIndex(([, y]) => y === (pole < 0 ? south : north));
  const turn = 360 * Math.sign(last[0] - first[0]);
  const round = [...ring.slice(start), ...ring.slice(1, start + 1).map(([x, y]): Position => [x + turn, y])];
  const [x, y] = round[0] ?? first;
  return [...round, [x + turn, pole], [x, pole], [x, y]];
}

function intoRange(part: Part): Part[] {
  const [west, , east] = boxAround(positionsOf([part]));
  const planar = toPlanar(part);
  const pieces: Part[] = [];
  for (let middle = 360 * Math.round(west / 360); middle - 180 <= east; middle += 360) {
    const [left, right] = [middle - 180, middle + 180];
    const ring: Position[] = [
      [left, -91],
      [right, -91],
      [right, 91],
      [left, 91],
      [left, -91],
    ];
    const inside = fromPlanar(intersectionOf(planar, toPlanar({ type: 'Polygon', coordinates: [ring] })));
    pieces.push(
      ...shift(
        inside.filter(({ type }) => type === part.type),
        -middle,
      ),
    );
  }
  return pieces;
}

/** Rounds to a tenth of a micrometre, so that the two ends of a ring round a pole meet exactly. */
function shift(parts: Part[], degrees: number): Part[] {
  const move = ([x, ...rest]: Position): Position => [Math.round((x + degrees) * 1e12) / 1e12, ...rest];
  return parts.flatMap((part) => partsOf(mapPositions(part, move)));
}

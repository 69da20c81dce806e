import { createRequire } from 'node:module';
import type * as GeographicLib from 'geographiclib-geodesic';
import type { Position } from './geometry.ts';

// Distances and areas on the WGS84 ellipsoid, in metres. Positions are in degrees.

let loaded: typeof GeographicLib | undefined;

function earth() {
  const library: typeof GeographicLib = loaded ?? createRequire(import.meta.url)('geographiclib-geodesic');
  loaded = library;
  return library.Geodesic.WGS84;
}

export const RADIANS = Math.PI / 180;
export const MEAN_RADIUS = 6_371_008.8;
/** No degree of latitude or longitude is longer. */
export const LONGEST_DEGREE = 111_700;

const latitudeOf = (position: Position) => Math.max(-90, Math.min(90, position[1]));

function course(from: Position, to: Position): { metres: number; bearing: number } {
  const { s12 = 0, azi1 = 0 } = earth().Inverse(latitudeOf(from), from[0], latitudeOf(to), to[0]);
  return { metres: s12, bearing: azi1 };
}

export function metresBetween(from: Position, to: Position): number {
  return course(from, to).metres;
}

export function travel(from: Position, bearing: number, metres: number): Position {
  const { lon2 = 0, lat2 = 0 } = earth().Direct(latitudeOf(from), from[0], bearing, metres);
  return [lon2, lat2];
}

export function pathLength(path: readonly Position[]): number {
  return path.reduce((sum, position, index) => sum + metresBetween(path[index - 1] ?? position, position), 0);
}

/** Of the smaller side, whichever way the ring runs. */
export function ringArea(ring: readonly Position[]): number {
  const polygon = earth().Polygon(false);
  for (const position of ring) polygon.AddPoint(latitudeOf(position), position[0]);
  return Math.abs(polygon.Compute(false, true).area ?? 0);
}

/** Metres from the centre of the earth. */
export type Vector = [x: number, y: number, z: number];

const EQUATOR = 6_378_137;
const ECCENTRICITY_SQUARED = 0.00669437999014;

export function toVector([lon, lat]: Position): Vector {
  const [sin, cos] = [Math.sin(lat * RADIANS), Math.cos(lat * RADIANS)];
  const radius = EQUATOR / Math.sqrt(1 - ECCENTRICITY_SQUARED * sin * sin);
  const across = radius * cos;
  return [
    across * Math.cos(lon * RADIANS),
    across * Math.sin(lon * RADIANS),
    radius * (1 - ECCENTRICITY_SQUARED) * sin,
  ];
}

/** A place amid the positions, wherever on the globe they are. */
export function middleOf(positions: readonly Position[]): Position {
  const [x, y, z] = positions.map(toVector).reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]], [0, 0, 0]);
  return [Math.atan2(y, x) / RADIANS, Math.atan2(z, Math.hypot(x, y) * (1 - ECCENTRICITY_SQUARED)) / RADIANS];
}

/** A map in metres about a centre. It keeps either distances from the centre, or areas. */
export function localPlane(centre: Position, keeps: 'distance' | 'area') {
  const diameter = 2 * MEAN_RADIUS;
  return {
    onto(position: Position): Position {
      const { metres, bearing } = course(centre, position);
      const radius = keeps === 'area' ? diameter * Math.sin(metres / diameter) : metres;
      return [radius * Math.sin(bearing * RADIANS), radius * Math.cos(bearing * RADIANS)];
    },
    back([x, y]: Position): Position {
      const radius = Math.hypot(x, y);
      const metres = keeps === 'area' ? diameter * Math.asin(radius / diameter) : radius;
      return travel(centre, Math.atan2(x, y) / RADIANS, metres);
    },
  };
}

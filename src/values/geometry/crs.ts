import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type Proj4 from 'proj4';
import * as z from 'zod';
import { invalid, messageOf } from '../data-error.ts';
import { type Geometry, mapPositions, type Position, withCrs } from './geometry.ts';

const require = createRequire(import.meta.url);

type Projection = InstanceType<typeof Proj4.Proj> & { projName?: string; datumCode?: string; from_greenwich?: number };

const WGS84 = 'EPSG:4326';
const codeForms =
  /^(?:epsg:+|urn:(?:x-)?ogc:def:crs:epsg:(?:[\d.]*:)?|https?:\/\/www\.opengis\.net\/def\/crs\/epsg\/[\d.]+\/)?(\d+)$/i;
const wgs84Names = /^(?:wgs ?84|(?:(?:urn:)?ogc:|https?:).*crs84h?|crs:?84)$/i;
/** In WKT, the code of the whole system comes last. Those before it name its parts. */
const codeOfWkt = /(?:AUTHORITY|ID)\["EPSG", ?"?(\d+)"?\]\s*\]$/;
const aliases = new Map([
  ['4979', '4326'],
  ['900913', '3857'],
  ['102100', '3857'],
]);

const projections = new LRUCache<string, Projection>({ max: 256 });

function definitionOf(code: string): string | undefined {
  const list: Record<string, [string, string] | undefined> = require('proj4-list');
  // NAD27 is defined by grid files, which proj4 does not carry. This is EPSG's shift 1173, good to about 10 m.
  return list[code]?.[1].replace('+datum=NAD27', '+ellps=clrk66 +towgs84=-8,160,176') || undefined;
}

function projectionOf(crs: string): Projection {
  const known = projections.get(crs);
  if (known) return known;
  const definition = /^EPSG:\d+$/.test(crs) ? definitionOf(crs) : crs;
  if (!definition) throw invalid(`unknown coordinate system ${crs}; check the code, or give its proj text or WKT`);
  if (/\+nadgrids=(?!@null)/.test(definition))
    throw invalid('this coordinate system needs a grid file; give its proj text with +towgs84 instead');
  const proj4: typeof Proj4 = require('proj4');
  try {
    const projection = new proj4.Proj(definition);
    projections.set(crs, projection);
    return projection;
  } catch {
    throw invalid(
      `cannot use "${nameOf(crs)}" as a coordinate system; give a code such as EPSG:3857, proj text or WKT`,
    );
  }
}

function nameOf(crs: string): string {
  return /^\w+\["([^"]{1,80})"/.exec(crs)?.[1] ?? crs.slice(0, 80);
}

/**
 * The one spelling of a coordinate system, which for WGS84 is `undefined`.
 * Takes an EPSG code, an OGC URN or URL, proj text or WKT. Throws a `DataError` for one that cannot be used.
 */
export function normalizeCrs(text: string): string | undefined {
  const given = text.trim();
  if (wgs84Names.test(given)) return undefined;
  const embedded = codeOfWkt.exec(given)?.[1];
  const code = codeForms.exec(given)?.[1] ?? (embedded && definitionOf(`EPSG:${embedded}`) && embedded);
  const crs = code ? `EPSG:${aliases.get(code) ?? code}` : given;
  if (crs === WGS84) return undefined;
  const { projName, datumCode, from_greenwich } = projectionOf(crs);
  return projName === 'longlat' && datumCode?.toLowerCase() === 'wgs84' && !from_greenwich ? undefined : crs;
}

/** Gives the text as it was written, so that an option that names WGS84 differs from one left out. */
export const crsSpec = z
  .string({ error: (issue) => (issue.input === undefined ? undefined : 'expected a code such as EPSG:3857') })
  .superRefine((text, context) => {
    try {
      normalizeCrs(text);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

/** Whether its coordinates are longitude and latitude. */
export function isInDegrees(crs: string | undefined): boolean {
  return crs === undefined || projectionOf(crs).projName === 'longlat';
}

/** Longitudes may run on to 360, as those of data that spans the Pacific do. */
export function requireDegrees(position: Position): Position {
  const [x, y] = position;
  if (Math.abs(x) <= 360 && Math.abs(y) <= 90.000001) return position;
  const fix =
    Math.abs(x) <= 90 && Math.abs(y) <= 180
      ? 'longitude comes first, so they may be swapped'
      : 'name their coordinate system with "crs" where they are read or made';
  throw invalid(`the coordinates ${x}, ${y} cannot be degrees of longitude and latitude; ${fix}`);
}

/** Converts to `crs`, which is normalized. Heights stay as they are. Throws a `DataError` for what has no place there. */
export function reproject(geometry: Geometry, crs: string | undefined): Geometry {
  if (geometry.crs === crs) return geometry;
  const proj4: typeof Proj4 = require('proj4');
  const source = geometry.crs ?? WGS84;
  const { forward } = proj4(projectionOf(source), projectionOf(crs ?? WGS84));
  const fromDegrees = isInDegrees(geometry.crs);
  const toDegrees = isInDegrees(crs);
  const moved = mapPositions(geometry, (position) => {
    const result = forward(fromDegrees ? requireDegrees(position) : position);
    if (result.every(Number.isFinite) && !(toDegrees && Math.abs(result[1]) > 90.000001)) return result;
    throw invalid(`${position[0]}, ${position[1]} in ${nameOf(source)} has no place in ${nameOf(crs ?? WGS84)}`);
  });
  return withCrs(moved, crs);
}

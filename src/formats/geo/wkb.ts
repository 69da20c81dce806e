import { wkbToGeojson } from 'hyparquet/src/wkb.js';
import { type Geometry, mapPositions } from '../../values/geometry/geometry.ts';
import type { Value } from '../../values/value.ts';

/** Reads ISO well-known binary, without its measures. Throws for curves, and for bytes that are cut short. */
export function fromWkb(bytes: Uint8Array): Value {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  // The library's positions are lists of two to four numbers.
  const geometry = wkbToGeojson({ view, offset: 0 }) as Geometry;
  if (geometry.type === 'Point' && Number.isNaN(geometry.coordinates[0])) return null;
  // The thousands of the type say what follows x and y: 1 a height, 2 a measure, 3 both.
  const extras = Math.floor(view.getUint32(1, bytes[0] === 1) / 1000);
  return extras < 2 ? geometry : mapPositions(geometry, ([x, y, z = 0]) => (extras === 2 ? [x, y] : [x, y, z]));
}

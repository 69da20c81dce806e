import { parseShp, type Shape } from 'shpjs';
import { invalid } from '../../values/data-error.ts';
import type { Geometry } from '../../values/geometry/geometry.ts';
import type { Limits } from '../../values/limits.ts';
import { formatSize } from '../../values/units.ts';
import { type ByteReader, damaged } from '../bytes.ts';
import { BATCH } from '../format.ts';
import { toPolygon } from './rings.ts';

const FILE_CODE = 9994;
const HEADER = 100;
const LENGTH_AT = 24;
const TYPE_AT = 32;
const RECORD_HEADER = 8;
const CHUNK = 65_536;
/** The last digit of a shape type. Its tens say whether there are heights or measures. */
const [LINE, POLYGON] = [3, 5];
const MULTI_PATCH = 31;

/** The shapes of a `.shp`. shpjs reads only whole files, so each run of records is given the file's header. */
export async function* readShapes(source: ByteReader, limits: Limits): AsyncGenerator<(Geometry | null)[]> {
  const header = Buffer.from(await source.take(HEADER, 'the .shp'));
  if (header.readInt32BE(0) !== FILE_CODE) throw invalid('not a valid shapefile: it does not start as a .shp does');
  const type = header.readInt32LE(TYPE_AT);
  if (type === MULTI_PATCH) throw invalid('it holds 3D surfaces (MultiPatch); export them as polygons');
  // shpjs assigns holes by bounding box, and drops rings that fit none. As lines, all rings come through.
  const hasRings = type % 10 === POLYGON;
  if (hasRings || type === 0) header.writeInt32LE(hasRings ? type - POLYGON + LINE : LINE, TYPE_AT);

  for (let left = header.readUInt32BE(LENGTH_AT) * 2 - HEADER; left > 0; ) {
    const ahead = await source.peek(Math.min(CHUNK, left));
    let length = 0;
    for (let count = 0; count < BATCH && length + RECORD_HEADER <= Math.min(ahead.length, left, CHUNK); count++) {
      const size = ahead.readUInt32BE(length + 4) * 2;
      if (size > limits.record) throw invalid(`a shape is larger than ${formatSize(limits.record)} (limits.record)`);
      length += RECORD_HEADER + size;
    }
    if (length === 0) throw invalid('the .shp is cut short');
    left -= length;
    const shapes = parse(Buffer.concat([header, await source.take(length, 'the .shp')]));
    yield shapes.map((shape) => shape && toGeometry(shape, hasRings));
  }
}

function parse(file: Buffer): (Shape | null)[] {
  try {
    return parseShp(file);
  } catch (error) {
    throw damaged('.shp', error);
  }
}

function toGeometry(shape: Shape, hasRings: boolean): Geometry {
  if (shape.type === 'Point') return { type: shape.type, coordinates: shape.coordinates };
  if (shape.type !== 'MultiLineString') {
    return hasRings ? toPolygon([shape.coordinates]) : { type: shape.type, coordinates: shape.coordinates };
  }
  return hasRings ? toPolygon(shape.coordinates) : { type: shape.type, coordinates: shape.coordinates };
}

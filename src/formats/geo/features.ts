import { DataError, invalid } from '../../values/data-error.ts';
import { normalizeCrs } from '../../values/geometry/crs.ts';
import { geometryFault, isGeometry, withCrs } from '../../values/geometry/geometry.ts';
import { type Row, setField, type Value } from '../../values/value.ts';
import { Batcher } from '../batch.ts';
import type { ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import { typeFields } from '../typed-fields.ts';

/** A feature as a file gives it. */
export interface Feature {
  fields: Row;
  /** Not yet checked. `undefined` in a table that has none. */
  geometry: Value | undefined;
  /** As `crsOf` gives it. */
  crs?: string | undefined;
  fault?: string;
}

/** The coordinate system of the option, or else the one that the file declares. */
export function crsOf({ crs }: ReadOptions, declared: string | undefined): string | undefined {
  const text = crs ?? declared;
  try {
    return text?.trim() ? normalizeCrs(text) : undefined;
  } catch (error) {
    throw error instanceof DataError ? invalid(`${error.message}, in \`crs\``) : error;
  }
}

/** Records from features. One whose geometry is unsound is rejected. */
export function featureRecords(
  groups: AsyncIterable<Iterable<Feature>>,
  options: ReadOptions,
): AsyncIterable<ReadBatch> {
  async function* batches(): AsyncGenerator<ReadBatch> {
    const batcher = new Batcher(options.rowNumber, 'record');
    let count = 0;
    for await (const features of groups) {
      for (const feature of features) {
        count++;
        const fault = feature.fault ?? attachGeometry(feature);
        if (fault) batcher.reject(feature.fields, `record ${count}: ${fault}`);
        else batcher.add(feature.fields, count);
        if (batcher.full) yield batcher.take();
      }
      if (batcher.size > 0) yield batcher.take();
    }
  }
  return typeFields(batches(), { ...options, crs: undefined });
}

/** Says what is wrong with the geometry, if anything. */
function attachGeometry({ fields, geometry, crs }: Feature): string | undefined {
  if (geometry === undefined) return undefined;
  if (Object.hasOwn(fields, 'geometry')) addField(fields, 'geometry', fields.geometry ?? null);
  const isSound = isGeometry(geometry);
  fields.geometry = isSound ? withCrs(geometry, crs) : geometry;
  return isSound || geometry === null ? undefined : `geometry ${geometryFault(geometry)}`;
}

/** Adds a field as `name`, or if that is taken, as `name_2`. */
export function addField(row: Row, name: string, value: Value): void {
  let free = name;
  for (let count = 2; Object.hasOwn(row, free); count++) free = `${name}_${count}`;
  setField(row, free, value);
}

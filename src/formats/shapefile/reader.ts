import { posix } from 'node:path';
import { invalid } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import { ByteReader } from '../bytes.ts';
import { choose } from '../choose.ts';
import type { Format, Sibling } from '../format.ts';
import { crsOf, type Feature, featureRecords } from '../geo/features.ts';
import type { ReadOptions } from '../options.ts';
import { type Archive, inArchive } from '../zip.ts';
import { openAttributes } from './attributes.ts';
import { readShapes } from './shapes.ts';

/** Longer than any `.prj` or `.cpg`. */
const SHORT_FILE = 65_536;

export const readShapefile: Format['read'] = (bytes, options, limits, sibling = () => undefined) => {
  async function* features(): AsyncGenerator<Feature[]> {
    const source = new ByteReader(bytes);
    try {
      if ((await source.peek(2)).toString('latin1', 0, 2) !== 'PK')
        yield* featuresOf(source.rest(), sibling, options, limits);
      else yield* inArchive(source.rest(), 'zip', limits, (archive) => zipped(archive, options, limits));
    } finally {
      await source.close();
    }
  }
  return featureRecords(features(), options);
};

function zipped(archive: Archive, options: ReadOptions, limits: Limits): AsyncIterable<Feature[]> {
  // macOS adds a `._name` for each file.
  const stems = archive.names
    .filter((name) => /\.shp$/i.test(name) && !/(?:^|\/)\._/.test(name))
    .map((name) => name.slice(0, -4));
  const hasTwins = new Set(stems.map((stem) => posix.basename(stem))).size < stems.length;
  const layers = stems.map((stem) => ({ stem, name: hasTwins ? stem : posix.basename(stem) }));
  const stem = layers.length > 0 && choose('layer', layers, options.layer).stem;
  const shapes = archive.read(`${stem}.shp`);
  if (!shapes) throw invalid('a zip is read as a shapefile, but this one holds no .shp; unpack it first');
  return featuresOf(shapes, (extension) => archive.read(stem + extension), options, limits);
}

async function* featuresOf(shp: AsyncIterable<Uint8Array>, sibling: Sibling, options: ReadOptions, limits: Limits) {
  const crs = crsOf(options, await shortText(await sibling('.prj')));
  const encoding = options.encoding ?? (await shortText(await sibling('.cpg')));
  const dbf = await sibling('.dbf');
  if (!dbf) throw invalid('its .dbf is missing; put that beside the .shp, or use a zip of all its files');
  const [shapes, table] = [new ByteReader(shp), new ByteReader(dbf)];
  try {
    const attributes = await openAttributes(table, encoding);
    const mismatch = () =>
      invalid(`the .shp does not have one shape for each of the ${attributes.count} rows of the .dbf`);
    let count = 0;
    for await (const geometries of readShapes(shapes, limits)) {
      count += geometries.length;
      if (count > attributes.count) throw mismatch();
      const rows = await attributes.take(geometries.length);
      yield rows.flatMap((fields, i): Feature[] => (fields ? [{ fields, geometry: geometries[i] ?? null, crs }] : []));
    }
    if (count < attributes.count) throw mismatch();
  } finally {
    await Promise.all([shapes.close(), table.close()]);
  }
}

async function shortText(bytes: AsyncIterable<Uint8Array> | undefined): Promise<string | undefined> {
  if (!bytes) return undefined;
  const source = new ByteReader(bytes);
  try {
    return (await source.peek(SHORT_FILE)).toString().replaceAll('\0', '').trim();
  } finally {
    await source.close();
  }
}

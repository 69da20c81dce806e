import { type FileMetaData, parquetMetadataAsync, parquetScan, parquetSchema, type SchemaTree } from 'hyparquet';
import { parseJson } from '../../values/json.ts';
import type { Limits } from '../../values/limits.ts';
import { isRow, type Row, setField, type Value } from '../../values/value.ts';
import { checkDecompressed, damaged } from '../bytes.ts';
import { BATCH, type Format } from '../format.ts';
import { crsOf, type Feature, featureRecords } from '../geo/features.ts';
import type { ReadOptions } from '../options.ts';
import { SpooledFile } from '../spooled-file.ts';
import { countingCodecs } from './codecs.ts';
import { keepDecimals, parsersFor, toValue } from './values.ts';

/** The least that a decoded value takes. A run of equal ones takes almost nothing in the file. */
const VALUE_SIZE = 8;

export const readParquet: Format['read'] = (bytes, options, limits) => {
  async function* features(): AsyncGenerator<Feature[]> {
    const file = await SpooledFile.of(bytes);
    try {
      yield* featuresOf(file, options, limits);
    } catch (error) {
      throw damaged('Parquet', error);
    } finally {
      await file.close();
    }
  }
  return featureRecords(features(), options);
};

async function* featuresOf(spooled: SpooledFile, options: ReadOptions, limits: Limits): AsyncGenerator<Feature[]> {
  const file = { byteLength: spooled.size, slice: (start: number, end?: number) => spooled.slice(start, end) };
  const stored = await parquetMetadataAsync(file);
  checkSizes(stored, limits);
  const metadata = { ...stored, schema: stored.schema.map(keepDecimals) };
  const nodes = parquetSchema(metadata).children;
  const geometryNode = findGeometry(metadata, nodes, limits);
  const crs = geometryNode && crsOf(options, geometryNode.crs);
  const parsers = parsersFor(limits.nesting);
  const scan = await parquetScan({ file, metadata, parsers, compressors: countingCodecs(limits), utf8: false });

  for (const { rowStart, rowEnd } of scan.ranges) {
    const columns: { node: SchemaTree; data: ArrayLike<unknown> }[] = [];
    for (const node of nodes) {
      columns.push({ node, data: await scan.readColumn({ column: node.element.name, rowStart, rowEnd }) });
    }
    const featureAt = (index: number): Feature => {
      const fields: Row = {};
      let geometry: Value | undefined;
      for (const { node, data } of columns) {
        const value = toValue(data[index], node);
        if (node === geometryNode?.node) geometry = value;
        else setField(fields, node.element.name, value);
      }
      return { fields, geometry, crs };
    };
    for (let at = 0; at < rowEnd - rowStart; at += BATCH) {
      yield Array.from({ length: Math.min(BATCH, rowEnd - rowStart - at) }, (_, i) => featureAt(at + i));
    }
  }
}

function checkSizes({ row_groups }: FileMetaData, limits: Limits): void {
  let total = 0;
  for (const { columns, num_rows } of row_groups) {
    let values = 0;
    for (const { meta_data } of columns) {
      total += Number(meta_data?.total_uncompressed_size ?? 0);
      values += Number(meta_data?.num_values ?? 0);
    }
    checkDecompressed(Math.max(total, Math.max(values, Number(num_rows)) * VALUE_SIZE), limits);
  }
}

/** GeoParquet's primary column, or else the first of Parquet's own geometry type. */
function findGeometry({ key_value_metadata }: FileMetaData, nodes: SchemaTree[], limits: Limits) {
  const geo = parseJson(key_value_metadata?.find(({ key }) => key === 'geo')?.value ?? '{}', limits.nesting);
  const { primary_column, columns } = isRow(geo) ? geo : {};
  const found = nodes.flatMap((node) => {
    const { name, logical_type: type } = node.element;
    if (type?.type !== 'GEOMETRY' && type?.type !== 'GEOGRAPHY') return [];
    const described = isRow(columns) ? columns[name] : undefined;
    const projJson = isRow(described)
      ? described.crs
      : type.crs?.startsWith('{') && parseJson(type.crs, limits.nesting);
    return { node, crs: isRow(projJson) ? crsName(projJson) : type.crs?.replace(/^srid:/, '') };
  });
  return found.find(({ node }) => node.element.name === primary_column) ?? found[0];
}

/** A system without a code cannot be used, and its name then says so in the error. */
function crsName({ id, name }: Row): string {
  return isRow(id) ? `${id.authority}:${id.code}` : String(name);
}

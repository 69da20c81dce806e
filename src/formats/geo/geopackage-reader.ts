import Database from 'better-sqlite3';
import { invalid, messageOf } from '../../values/data-error.ts';
import { fromBigInt } from '../../values/number.ts';
import { formatInstant, parseInstant } from '../../values/time.ts';
import { type Row, setField, type Value } from '../../values/value.ts';
import { damaged } from '../bytes.ts';
import { choose } from '../choose.ts';
import type { Format } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import { SpooledFile } from '../spooled-file.ts';
import { crsOf, type Feature, featureRecords } from './features.ts';
import { fromWkb } from './wkb.ts';

type Stored = null | number | bigint | string | Buffer;

/** Where SQLite's header says that a database has a write-ahead log, for which it would make two more files. */
const JOURNAL_MODE = 18;
/** By the code in a geometry's flags. */
const envelopeSizes = [0, 32, 48, 48, 64];

export const readGeopackage: Format['read'] = (bytes, options) => featureRecords(featuresOf(bytes, options), options);

async function* featuresOf(bytes: AsyncIterable<Uint8Array>, options: ReadOptions) {
  const file = await SpooledFile.of(bytes, { named: true });
  let database: Database.Database | undefined;
  try {
    await file.overwrite(JOURNAL_MODE, Uint8Array.of(1, 1));
    database = new Database(file.path, { readonly: true });
    await file.unlink();
    yield layerFeatures(database, options);
  } finally {
    database?.close();
    await file.close();
  }
}

function* layerFeatures(database: Database.Database, options: ReadOptions): Generator<Feature> {
  try {
    database.pragma('trusted_schema = off');
    const { name, geometryColumn, declaredCrs } = findLayer(database, options.layer);
    const crs = crsOf(options, declaredCrs);
    const query = database
      .prepare<[], Stored[]>(`select * from "${name.replaceAll('"', '""')}"`)
      .raw()
      .safeIntegers();
    const columns = query.columns();
    const geometryAt = columns.findIndex(({ name }) => name.toLowerCase() === geometryColumn?.toLowerCase());
    for (const cells of query.iterate()) {
      const fields: Row = {};
      for (const [i, { name, type }] of columns.entries()) {
        if (i !== geometryAt) setField(fields, name, toValue(cells[i] ?? null, type));
      }
      yield geometryAt < 0 ? { fields, geometry: undefined } : withGeometry(fields, cells[geometryAt] ?? null, crs);
    }
  } catch (error) {
    throw damaged('GeoPackage', error);
  }
}

function findLayer(database: Database.Database, wanted: string | undefined) {
  // A view is a query of the file's own choosing, which could run for ever and could not be stopped.
  const ofTables = "select lower(name) from sqlite_schema where type = 'table' and rootpage > 0";
  const tables = new Set(database.prepare<[], string>(ofTables).pluck().all());
  const list = <T>(table: string) => (tables.has(table) ? database.prepare<[], T>(`select * from ${table}`).all() : []);
  if (!tables.has('gpkg_contents')) throw new Error('it has no table gpkg_contents');

  const contents = list<{ table_name: string; data_type: string }>('gpkg_contents');
  const ofType = (type: string) =>
    contents.flatMap(({ table_name, data_type }) => (data_type === type ? { name: table_name } : []));
  // QGIS keeps styles in a table of attributes, which should not make a lone layer one of several.
  const features = ofType('features');
  const layers = wanted === undefined && features.length > 0 ? features : [...features, ...ofType('attributes')];
  const { name } = choose('layer', layers, wanted);
  if (!tables.has(name.toLowerCase())) throw invalid(`the layer "${name}" is not a plain table; export it as one`);

  const column = list<{ table_name: string; column_name: string; srs_id: number }>('gpkg_geometry_columns').find(
    ({ table_name }) => table_name.toLowerCase() === name.toLowerCase(),
  );
  const system = list<{ srs_id: number; organization: string; organization_coordsys_id: number; definition: string }>(
    'gpkg_spatial_ref_sys',
  ).find(({ srs_id }) => srs_id === column?.srs_id);
  const isEpsg = system?.organization.toUpperCase() === 'EPSG';
  const text = isEpsg ? `EPSG:${system.organization_coordsys_id}` : system?.definition;
  const isUndefined = /^(?:undefined|LOCAL_CS\["Undefined)/i.test(text ?? '');
  return { name, geometryColumn: column?.column_name, declaredCrs: isUndefined ? undefined : text };
}

function toValue(stored: Stored, type: string | null): Value {
  if (typeof stored === 'bigint') return type?.toUpperCase() === 'BOOLEAN' ? stored !== 0n : fromBigInt(stored);
  if (typeof stored === 'number') return Number.isFinite(stored) ? stored : null;
  if (typeof stored !== 'string') return stored?.toString('base64') ?? null;
  const instant = type?.toUpperCase() === 'DATETIME' ? parseInstant(stored) : undefined;
  return instant === undefined ? stored : formatInstant(instant);
}

function withGeometry(fields: Row, stored: Stored, crs: string | undefined): Feature {
  if (stored === null) return { fields, geometry: null };
  try {
    if (!Buffer.isBuffer(stored) || stored.toString('latin1', 0, 2) !== 'GP') throw new Error('it has no header');
    const flags = stored.readUInt8(3);
    const isEmpty = (flags & 0b10000) !== 0;
    return {
      fields,
      geometry: isEmpty ? null : fromWkb(stored.subarray(8 + (envelopeSizes[(flags >> 1) & 7] ?? 0))),
      crs,
    };
  } catch (error) {
    return { fields, geometry: null, fault: `its geometry cannot be read: ${messageOf(error).toLowerCase()}` };
  }
}

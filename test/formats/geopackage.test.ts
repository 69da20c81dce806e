import { readdirSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeProject } from '../harness.ts';
import { read, records } from './reading.ts';

/** A point with an envelope before it and a measure after it. */
const measured = `47500003110f0000${'00'.repeat(32)}01d1070000${Buffer.from(Float64Array.of(1, 2, 9).buffer).toString('hex')}`;

function geopackage(more = '') {
  return new Database(':memory:')
    .exec(`
      create table gpkg_contents (table_name, data_type);
      create table gpkg_geometry_columns (table_name, column_name, srs_id);
      create table gpkg_spatial_ref_sys (srs_id, organization, organization_coordsys_id, definition);
      insert into gpkg_contents values ('my "places"', 'features'), ('notes', 'attributes');
      insert into gpkg_geometry_columns values ('my "places"', 'geom', 7);
      insert into gpkg_spatial_ref_sys values (7, 'epsg', 3857, '');
      create table "my ""places""" (fid integer primary key, geom point, ok boolean, at datetime);
      insert into "my ""places""" values (9007199254740993, x'${measured}', 1, '2027-01-31T09:30:00+01:00');
      create table notes (text);
      insert into notes values ('a');
      ${more}`)
    .serialize();
}

test('a layer gives exact fields and its geometry, in its coordinate system', async () => {
  expect(await records('geopackage', geopackage())).toEqual([
    {
      fid: 9007199254740993n,
      ok: true,
      at: '2027-01-31T08:30:00.000Z',
      geometry: { type: 'Point', coordinates: [1, 2], crs: 'EPSG:3857' },
    },
  ]);
  expect(await records('geopackage', geopackage(), { layer: 'notes' })).toEqual([{ text: 'a' }]);
});

test('several layers need `layer`, and a view is never run', async () => {
  const file = geopackage("create view v as select 1; insert into gpkg_contents values ('v', 'features')");
  await expect(read('geopackage', file)).rejects.toThrow('it has several layers');
  await expect(read('geopackage', file, { layer: 'v' })).rejects.toThrow('not a plain table');
});

test('a damaged geometry rejects its record', async () => {
  const { rejected } = await read(
    'geopackage',
    geopackage(`insert into "my ""places""" (fid, geom) values (1, x'4750')`),
  );
  expect(rejected[0].message).toContain('record 1: its geometry cannot be read');
});

test('no temporary file is left, whether a read succeeds or fails', async () => {
  const { root } = makeProject();
  vi.stubEnv('TMPDIR', root);
  onTestFinished(() => void vi.unstubAllEnvs());
  await read('geopackage', geopackage());
  for (const format of ['geopackage', 'xlsx', 'parquet']) {
    await expect(read(format, 'plain text'.repeat(20))).rejects.toThrow('not a valid');
  }
  expect(readdirSync(root)).toEqual([]);
});

import { expect, test } from 'vitest';
import { formatNamed } from '../../src/formats/formats.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { endless, read, records, write } from './reading.ts';

const point = { type: 'Point', coordinates: [1, 2] };
const feature = (rest = {}) => ({ type: 'Feature', properties: null, geometry: point, ...rest });
const collection = (features, rest = {}) => JSON.stringify({ type: 'FeatureCollection', features, ...rest });
const named = (name) => ({ type: 'name', properties: { name } });
const mercator = named('urn:ogc:def:crs:EPSG::3857');

test('a record is the properties, the id and the geometry, and a clash of names loses nothing', async () => {
  const file = collection([
    feature({ id: 1, properties: { a: 1 } }),
    feature({ id: 2, properties: { id: 'x', geometry: 'round' } }),
    feature({ geometry: null }),
  ]);
  const rows = await records('geojson', file, {}, { sizes: [1] });
  expect(rows).toEqual([
    { a: 1, id: 1, geometry: point },
    { id: 'x', featureId: 2, geometry_2: 'round', geometry: point },
    { geometry: null },
  ]);
  expect(await records('geojson', write('geojson', [rows]))).toEqual(rows);
  expect(JSON.parse(write('geojson', [rows])).features.map(({ id }) => id)).toEqual([1, 2, undefined]);
});

test('a lone feature or geometry is one record, and other JSON is refused', async () => {
  for (const lone of [feature(), point])
    expect(await records('geojson', JSON.stringify(lone))).toEqual([{ geometry: point }]);
  expect(await records('geojson', write('geojson', []))).toEqual([]);
  await expect(read('geojson', '{"a":1}')).rejects.toThrow('not GeoJSON');
});

test('a feature with unsound geometry is rejected', async () => {
  const { rows, rejected } = await read(
    'geojson',
    collection([feature({ geometry: { type: 'Point' } }), 5, feature()]),
  );
  expect(rows).toHaveLength(1);
  expect(rejected.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^record 1: geometry is a Point/),
    'record 2: it is not a GeoJSON feature',
  ]);
});

test('a legacy `crs` member counts wherever it stands, and the option wins', async () => {
  const crsOf = async (file, options = {}) => (await records('geojson', file, options))[0].geometry.crs;
  expect(await crsOf(JSON.stringify({ crs: mercator, features: [feature()] }))).toBe('EPSG:3857');
  expect(await crsOf(collection([feature()], { crs: mercator }))).toBe('EPSG:3857');
  expect(await crsOf(collection([feature({ geometry: { ...point, crs: mercator } })]))).toBe('EPSG:3857');
  expect(await crsOf(collection([feature()], { crs: named('urn:ogc:def:crs:OGC:1.3:CRS84') }))).toBeUndefined();
  expect(await crsOf(collection([feature()], { crs: named('nonsense') }), { crs: 'EPSG:4326' })).toBeUndefined();
  const long = collection(Array(5).fill(feature({ properties: { a: 'x'.repeat(2 ** 20) } })), { crs: mercator });
  await expect(crsOf(long)).rejects.toThrow('set `crs: EPSG:3857`');
});

test('a collection streams', async () => {
  const source = endless('{"features":[', `${JSON.stringify(feature())},`);
  for await (const _ of formatNamed('geojson').read(source, {}, defaultLimits)) break;
  expect(source.taken).toBeLessThan(40);
  expect(source.closed).toBe(true);
});

test('it is written in WGS84, and metres with no system are refused', () => {
  const metres = { type: 'Point', coordinates: [111319.49079327357, 0] };
  const [{ geometry }] = JSON.parse(write('geojson', [[{ geometry: { ...metres, crs: 'EPSG:3857' } }]])).features;
  expect(geometry).toEqual({ type: 'Point', coordinates: [expect.closeTo(1, 9), expect.closeTo(0, 9)] });
  expect(() => write('geojson', [[{ geometry: metres }]])).toThrow('cannot be degrees');
});

test('geometry in a table is WKT, which `columns` reads back', async () => {
  const file = write('csv', [[{ a: 'x', geometry: point }]]);
  expect(file).toBe('a,geometry\nx,POINT (1 2)\n');
  const options = { columns: { geometry: 'geometry' }, crs: 'EPSG:3857' };
  const { rows, rejected } = await read('csv', `${file}y,POINT EMPTY\nz,here\n`, options);
  expect(rows).toEqual([
    { a: 'x', geometry: { ...point, crs: 'EPSG:3857' } },
    { a: 'y', geometry: null },
  ]);
  expect(rejected[0].message).toBe('line 4: geometry "here" is not geometry in WKT or GeoJSON');
});

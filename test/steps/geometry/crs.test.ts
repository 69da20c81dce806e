import { expect, test } from 'vitest';
import { normalizeCrs, reproject } from '../../../src/values/geometry/crs.ts';
import { fromWkt, toWkt } from '../../../src/values/geometry/wkt.ts';
import { problemsOf, runWorkspace } from '../../harness.ts';
import { box, point, runSteps, through } from './shapes.ts';

const esri =
  'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.017453292519943295]]';
const problems = (step) => problemsOf({ 'workspaces/a/b.yaml': JSON.stringify({ steps: [step] }) }).join('\n');

test('every spelling of WGS84 is no crs at all', () => {
  for (const text of [
    'EPSG:4326',
    'urn:ogc:def:crs:OGC:1.3:CRS84',
    'urn:ogc:def:crs:EPSG::4326',
    '+proj=longlat +datum=WGS84',
    esri,
  ])
    expect(normalizeCrs(text)).toBeUndefined();
  expect(normalizeCrs('urn:ogc:def:crs:EPSG:6.6:3857')).toBe('EPSG:3857');
});

test.each([
  ['EPSG:3857', [180, 0], [20037508.34, 0], 0.01],
  ['EPSG:32631', [3, 0], [500000, 0], 0.01],
  // The Dutch grid's reference point in Amersfoort, which a datum shift with a wrong sign misses.
  ['EPSG:28992', [5.38720621, 52.1551744], [155000, 463000], 1],
  // The Swiss grid's, in Bern.
  ['EPSG:2056', [7.438632, 46.951083], [2600000, 1200000], 1],
])('%s puts a known place where it belongs', (crs, degrees, expected, metres) => {
  const [x, y] = reproject(point(...degrees), crs).coordinates;
  expect(Math.hypot(x - expected[0], y - expected[1])).toBeLessThan(metres);
});

test('NAD27 is shifted without its grid files', () => {
  const [lon] = reproject(point(-120, 40, 'EPSG:4267'), undefined).coordinates;
  expect(lon).toBeCloseTo(-120.001, 3);
});

test('check refuses an unknown code, a distance without a unit, and a field without its braces', () => {
  expect(problems({ reproject: 'EPSG:99999' })).toContain('unknown coordinate system EPSG:99999');
  expect(problems({ buffer: 500 })).toMatch(/unit/);
  expect(problems({ buffer: '5 parsecs' })).toContain('such as 500m');
  expect(problems({ point: { lon: 'east', lat: 1 } })).toContain('row.east');
});

test('coordinates that cannot be degrees are rejected with the fix', async () => {
  await expect(through(point(530000, 180000), { reproject: 'EPSG:4326' })).rejects.toThrow(
    'name their coordinate system',
  );
  await expect(through(null, { point: { lon: -41, lat: 174 } })).rejects.toThrow('may be swapped');
  const { geometry } = await through(point(500000, 0), { reproject: { from: 'EPSG:32631', to: 'EPSG:4326' } });
  expect(geometry.coordinates[0]).toBeCloseTo(3, 9);
});

test('a projected geometry that went through a table is refused as degrees, until crs names its system', async () => {
  const geometry = point(530000, 180000, 'EPSG:27700');
  const { project } = await runSteps([{ write: 'data/plots.csv' }], [{ geometry }]);
  const path = 'resources/plots.csv';
  const files = { [path]: project.read('data/plots.csv') };
  const run = (...steps) => runWorkspace(JSON.stringify({ steps }), { files });
  const typed = { read: { path, columns: { geometry: 'geometry' } } };
  for (const steps of [
    [{ read: path }, { buffer: '1m' }],
    [{ read: path }, { measure: { area: 'ha' } }],
    [{ read: path }, { reproject: 'EPSG:3857' }],
    [{ point: { lon: 0, lat: 51 } }, { spatialJoin: { file: path } }],
    [typed, { report: { path: 'data/plots.html', content: [{ map: {} }] } }],
    [typed, { write: 'data/plots.geojson' }],
  ])
    expect
      .soft((await run(...steps)).error, JSON.stringify(steps))
      .toContain('name their coordinate system with "crs"');
  const { crs } = geometry;
  expect((await run({ read: { ...typed.read, crs } })).result).toEqual([{ geometry }]);
  const near = { file: path, crs, within: '5km', fields: ['geometry'] };
  expect((await run({ point: { lon: -0.13, lat: 51.5 } }, { spatialJoin: near })).result).toEqual([{ geometry }]);
});

test('a pole has no place in Web Mercator', () =>
  expect(through(point(0, 90), { reproject: 'EPSG:3857' })).rejects.toThrow('has no place in EPSG:3857'));

test('null and malformed geometry is rejected with its cause, and the rest goes on', async () => {
  const open = {
    type: 'Polygon',
    coordinates: [
      [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 1],
      ],
    ],
  };
  const input = [null, open, point('1', 2), 'here', 'POINT EMPTY', point(1, 2)].map((geometry) => ({ geometry }));
  const { result } = await runSteps(
    [
      { id: 'b', buffer: '1m' },
      { from: 'b.rejected', select: ['error.message'] },
    ],
    input,
  );
  expect(result.map(({ error }) => error.message)).toEqual(
    ['is null', 'does not end where it starts', 'not two or more numbers', 'not WKT', 'is empty'].map((cause) =>
      expect.stringContaining(cause),
    ),
  );
});

test('WKT survives a round trip, and takes the forms that PostGIS writes', () => {
  expect(fromWkt(toWkt(box(0, 0, 1.5, 1e-7)))).toEqual(box(0, 0, 1.5, 1e-7));
  expect(fromWkt('SRID=3857;POINT(1 2 3)')).toEqual({ type: 'Point', coordinates: [1, 2, 3], crs: 'EPSG:3857' });
  expect(() => fromWkt('POINT(a b)')).toThrow('numbers');
});

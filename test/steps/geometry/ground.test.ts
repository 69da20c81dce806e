import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bufferOf } from '../../../src/values/geometry/buffer.ts';
import { reproject } from '../../../src/values/geometry/crs.ts';
import { Figure } from '../../../src/values/geometry/figure.ts';
import { metresBetween, travel } from '../../../src/values/geometry/geodesic.ts';
import { between } from '../../../src/values/geometry/parts.ts';
import { box, line, point, runSteps, through } from './shapes.ts';

const measure = { measure: {} };
const seeded = { seed: 5, numRuns: 60 };
const between01 = fc.integer({ min: 0, max: 1e6 }).map((n) => n / 1e6);
const place = fc.tuple(between01, between01).map(([x, y]) => [x * 360 - 180, y * 170 - 85]);

test('lengths and areas are those of the ellipsoid', async () => {
  // A quarter meridian, and an eighth of the 510,065,621.724 km² of WGS84.
  expect((await through(line([0, 0], [0, 90]), measure)).length).toBeCloseTo(10_001_965.729, 2);
  const octant = await through('POLYGON ((0 0, 90 0, 0 90, 0 0))', { measure: { area: { unit: 'km2', as: 'size' } } });
  expect(octant.size).toBeCloseTo(510_065_621.724 / 8, 2);
  expect((await through(line([179.5, 0], [-179.5, 0]), measure)).length).toBeCloseTo(111_319.491, 2);
});

test('Web Mercator does not inflate an area', async () => {
  const { area } = await through(box(10, 70, 11, 71), measure);
  expect((await through(box(10, 70, 11, 71), { reproject: 'EPSG:3857' }, measure)).area / area).toBeCloseTo(1, 8);
});

test.each([
  ['on the equator', point(0, 0)],
  ['in Web Mercator, far north', reproject(point(20, 78), 'EPSG:3857')],
  ['on the antimeridian', point(179.99, -17)],
  ['over a pole', point(30, 89.95)],
  ['on a pole', point(0, -90)],
])('a buffer is true %s', async (_, centre) => {
  const { area, geometry } = await through(centre, { buffer: '10km' }, measure);
  expect(area / (Math.PI * 1e8)).toBeCloseTo(1, 2);
  expect(geometry.crs).toBe(centre.crs);
  expect(new Figure(geometry).contains(new Figure(centre))).toBe(true);
});

test('a buffer holds what is nearer than its distance, and nothing further, however long the line', () => {
  const property = fc.property(place, between01, between01, between01, (start, turn, size, share) => {
    const road = new Figure(line(start, travel(start, turn * 360, 1000 + size ** 2 * 1_500_000)));
    const buffered = new Figure(bufferOf(road.geometry, 20_000));
    const on = between(...road.ground[0].part.coordinates, share);
    for (let bearing = 0; bearing < 360; bearing += 30) {
      for (const metres of [19_900, 20_100, 25_000]) {
        const probe = new Figure(point(...travel(on, bearing, metres)));
        const gap = probe.metresTo(road);
        if (Math.abs(gap - 20_000) > 80) expect(buffered.intersects(probe)).toBe(gap < 20_000);
      }
    }
  });
  fc.assert(property, { ...seeded, numRuns: 25 });
});

test('the distance to a line is the least to any place on it', () => {
  const property = fc.property(place, place, between01, (from, start, share) => {
    const end = [start[0] * 0.9, start[1] * share];
    const samples = Array.from({ length: 501 }, (_, index) => metresBetween(from, between(start, end, index / 500)));
    const gap = new Figure(point(...from)).metresTo(new Figure(line(start, end)));
    expect(gap).toBeLessThan(Math.min(...samples) * 1.001 + 0.1);
    expect(gap).toBeGreaterThan(Math.min(...samples) - 12_000);
  });
  fc.assert(property, seeded);
});

test('a negative buffer shrinks an area, to null if nothing is left', async () => {
  const square = box(500_000, 0, 501_000, 1000, 'EPSG:32631');
  expect((await through(square, { buffer: '-100m' }, measure)).area / 640_000).toBeCloseTo(1, 2);
  expect((await through(square, { buffer: '-1km' })).geometry).toBeNull();
  const { geometry } = await through(box(0, 40, 30, 70), { buffer: '-50km' });
  expect(new Figure(geometry).metresTo(new Figure(line([0, 40], [0, 70]))) / 50_000).toBeCloseTo(1, 2);
});

test('a centroid stays with a shape that spans the antimeridian, and inside one if asked', async () => {
  expect((await through(box(178, -1, -176, 1), { centroid: {} })).geometry.coordinates[0]).toBeCloseTo(-179, 3);
  const frame = { type: 'Polygon', coordinates: [box(0, 0, 3, 3).coordinates[0], box(1, 1, 2, 2).coordinates[0]] };
  const { geometry } = await through(frame, { centroid: { inside: true } });
  expect(new Figure(frame).contains(new Figure(geometry))).toBe(true);
});

test.each([undefined, 'EPSG:3857'])('a tolerance is in metres on the ground, in %s', async (crs) => {
  const bent = reproject(line([10, 70], travel([10, 70.01], 90, 50), [10, 70.02]), crs);
  expect((await through(bent, { simplify: '45m' })).geometry).toEqual(bent);
  expect((await through(bent, { simplify: '55m' })).geometry.coordinates).toEqual(bent.coordinates.toSpliced(1, 1));
});

test('dissolve merges each group, across systems, and mends a ring that crosses itself', async () => {
  const input = [
    { zone: 'a', geometry: box(0, 0, 2, 1) },
    { zone: 'a', geometry: reproject(box(1, -1, 3, 2), 'EPSG:3857') },
    { zone: 'b', geometry: 'POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))' },
  ];
  const { result } = await runSteps([{ dissolve: { by: 'zone', fields: { n: { count: '*' } } } }, measure], input);
  const summary = result.map(({ zone, n, geometry, area }) => [zone, n, geometry.type, Math.round(area / 12_308e6)]);
  expect(summary).toEqual([
    ['a', 2, 'Polygon', 7],
    ['b', 1, 'MultiPolygon', 2],
  ]);
  expect((await runSteps([{ dissolve: {} }], [])).result).toEqual([]);
});

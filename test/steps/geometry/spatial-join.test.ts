import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reproject } from '../../../src/values/geometry/crs.ts';
import { metresBetween } from '../../../src/values/geometry/geodesic.ts';
import { box, line, point, runSteps } from './shapes.ts';

const file = 'resources/theirs.json';
const records = (...geometries) => geometries.map((geometry) => ({ geometry }));
const named = (geometries) => Object.entries(geometries).map(([name, geometry]) => ({ name, geometry }));

async function matches(options, ours, theirs) {
  const steps = [{ spatialJoin: { file, into: 'found', keep: 'all', ...options } }];
  const { result, error } = await runSteps(steps, records(...ours), { theirs: named(theirs) });
  return error ?? result.map(({ found }) => found.map(({ name }) => name));
}

test('each way to match picks its own records', async () => {
  const theirs = {
    around: box(-5, -5, 5, 5),
    across: line([0, 0], [9, 0]),
    held: point(0.5, 0.5),
    far: point(9, 9),
    none: null,
  };
  const ours = [box(-1, -1, 1, 1)];
  expect(await matches({}, ours, theirs)).toEqual([['around', 'across', 'held']]);
  expect(await matches({ match: 'contains' }, ours, theirs)).toEqual([['held']]);
  expect(await matches({ match: 'inside' }, ours, theirs)).toEqual([['around']]);
});

test('sides in different systems are reconciled, and in one system a shared edge counts', async () => {
  const plot = box(400_000, 5_000_000, 450_000, 5_050_000, 'EPSG:32631');
  const ours = [
    reproject(point(420_000, 5_020_000, 'EPSG:32631'), 'EPSG:3857'),
    point(400_000, 5_012_345, 'EPSG:32631'),
    point(0, 0),
  ];
  expect(await matches({}, ours, { plot })).toEqual([['plot'], ['plot'], []]);
});

test('an area across the antimeridian holds both its sides, and not the rest of the world', async () => {
  const ours = [point(179, 0), point(-179, 0), point(0, 0)];
  expect(await matches({}, ours, { pacific: box(170, -5, -170, 5) })).toEqual([['pacific'], ['pacific'], []]);
});

test('a polygon of many positions holds what is inside it, and its own edge', async () => {
  const ring = Array.from({ length: 3001 }, (_, n) =>
    [Math.cos, Math.sin].map((of) => of(((n % 3000) * Math.PI) / 1500)),
  );
  const disc = { type: 'Polygon', coordinates: [ring] };
  expect(await matches({}, [point(0.7, 0.7), point(0.72, 0.72), point(1, 0)], { disc })).toEqual([
    ['disc'],
    [],
    ['disc'],
  ]);
});

test('within and nearest agree with brute force, all over the globe', async () => {
  const place = fc.tuple(fc.integer({ min: -180_000, max: 180_000 }), fc.integer({ min: -90_000, max: 90_000 }));
  const places = fc.sample(place, { seed: 7, numRuns: 400, unbiased: true }).map(([x, y]) => [x / 1000, y / 1000]);
  const [ours, theirs] = [places.slice(0, 100), places.slice(100)];
  const ranked = ours.map((from) =>
    theirs.map((to, index) => [`${index}`, metresBetween(from, to)]).sort((a, b) => a[1] - b[1]),
  );
  const sides = [ours, theirs].map((side) => side.map((position) => point(...position)));
  expect(await matches({ within: '1500km' }, ...sides)).toEqual(
    ranked.map((all) => all.filter(([, metres]) => metres <= 1.5e6).map(([name]) => name)),
  );
  expect(await matches({ match: 'nearest' }, ...sides)).toEqual(ranked.map(([[name]]) => [name]));
});

test('a computed distance works, and the distance replaces an earlier one', async () => {
  const steps = [{ spatialJoin: { file, within: '${{ params.km }}km', distance: 'away', unit: 'km' } }];
  const given = { theirs: named({ near: point(1, 0), far: point(2, 0) }), parameters: { km: { type: 'number' } } };
  const { result } = await runSteps(steps, [{ away: 0, geometry: point(0, 0) }], { ...given, params: { km: 150 } });
  expect(result).toMatchObject([{ name: 'near', away: expect.closeTo(111.319, 3) }]);
  expect((await runSteps(steps, records(point(0, 0)), { ...given, params: { km: -1 } })).error).toContain('negative');
});

test('the other side may be a step, and records without a match leave by unmatched', async () => {
  const steps = [
    { id: 'zones', create: named({ zone: box(0, 0, 1, 1) }) },
    { id: 'joined', from: 'input', spatialJoin: { with: 'zones' } },
    { from: 'joined.unmatched', respond: {} },
  ];
  expect((await runSteps(steps, records(point(0.5, 0.5), point(2, 2)))).result).toEqual(records(point(2, 2)));
});

test('faults of the other side name it', async () => {
  expect(await matches({}, [point(0, 0)], { a: point(0, 0), b: { type: 'Blob' } })).toContain(
    'theirs.json, record 2: geometry has no "type"',
  );
  expect(await matches({ fields: 'nmae' }, [point(0, 0)], { a: point(0, 0) })).toContain('no field "nmae"');
});

test('clip cuts what crosses the edge, and leaves the rest as it is', async () => {
  const theirs = records(box(0, 0, 1, 2), box(1, 0, 2, 2));
  const input = records(line([0.5, 1], [3, 1]), point(1, 1), box(2, 0, 3, 1));
  const inside = await runSteps([{ clip: { file } }], input, { theirs });
  expect(inside.result).toEqual(records(line([0.5, 1], [2, 1]), point(1, 1)));
  const outside = await runSteps(
    [
      { id: 'c', clip: { file } },
      { from: 'c.outside', respond: {} },
    ],
    input,
    { theirs },
  );
  expect(outside.result).toEqual(records(line([2, 1], [3, 1]), box(2, 0, 3, 1)));
});

test("clip keeps the record's coordinate system, and takes only areas", async () => {
  const input = records(reproject(line([1, 1], [3, 1]), 'EPSG:3857'));
  const [{ geometry }] = (await runSteps([{ clip: { file } }], input, { theirs: records(box(0, 0, 2, 2)) })).result;
  expect([geometry.crs, Math.round(geometry.coordinates.at(-1)[0])]).toEqual(['EPSG:3857', 222_639]);
  expect((await runSteps([{ clip: { file } }], input, { theirs: records(point(0, 0)) })).error).toContain('only areas');
});

test('a ring that visits both -180 and 180 on its way across is still small', async () => {
  const island = 'POLYGON ((179 -17, 180 -17, -180 -17, -180 -16, 179 -16, 179 -17))';
  expect(await matches({}, [point(179.5, -16.5), point(0, -50)], { island })).toEqual([['island'], []]);
});

test('a point finds what the same point as a MultiPoint does, on edges, corners and the antimeridian too', async () => {
  const theirs = {
    square: box(0, 0, 2, 2),
    path: line([0, 0], [3, 3]),
    spot: point(1, 1),
    twice: { type: 'MultiPolygon', coordinates: [box(0, 0, 1, 1).coordinates, box(1, 1, 3, 3).coordinates] },
    pacific: box(170, 0, -170, 2),
  };
  const places = [-185, -180, 0, 1, 2, 3, 180, 185].flatMap((x) => [0, 1, 1.5, 3].map((y) => [x, y]));
  const points = places.map(([x, y]) => point(x, y));
  const multiPoints = places.map((place) => ({ type: 'MultiPoint', coordinates: [place] }));
  for (const match of ['intersects', 'inside']) {
    const found = await matches({ match }, points, theirs);
    expect(found).toContainEqual(['square', 'path', 'spot', 'twice']);
    expect(found).toEqual(await matches({ match }, multiPoints, theirs));
  }
});

test.each([
  {},
  { fields: ['name', 'about.kind'] },
  { into: 'about.found' },
  { match: 'nearest', distance: 'about.metres', fields: ['name'] },
  { within: '1km', distance: 'about.metres' },
])('records that another step sees too, on either side, are left as they were by %j', async (options) => {
  const ours = { about: { metres: 7 }, geometry: point(1, 1) };
  const theirs = { name: 'zone', about: { kind: 'park' }, geometry: box(0, 0, 2, 2) };
  const steps = [
    { id: 'theirs', create: [theirs] },
    { id: 'ours', from: 'input', create: [ours] },
    { spatialJoin: { with: 'theirs', ...options } },
    { id: 'joined', set: { 'about.seen': true } },
    { from: ['ours', 'theirs', 'joined'], sort: ['name'] },
  ];
  const { result } = await runSteps(steps, [{}]);
  expect(result).toHaveLength(3);
  expect(result).toEqual(expect.arrayContaining([ours, theirs]));
});

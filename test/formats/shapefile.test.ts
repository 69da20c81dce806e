import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { runWith, webService } from '../connections/servers.ts';
import { read, records } from './reading.ts';

const ints = (...values) => Buffer.from(Int32Array.from(values).buffer);
const doubles = (...values) => Buffer.from(Float64Array.from(values).buffer);

function shp(type, contents) {
  const shapes = contents.map((content, i) => {
    const body = content ? Buffer.concat([ints(type), content]) : ints(0);
    return Buffer.concat([ints(i + 1, body.length / 2).swap32(), body]);
  });
  const file = Buffer.concat([Buffer.alloc(100), ...shapes]);
  file.writeInt32BE(9994, 0);
  file.writeInt32BE(file.length / 2, 24);
  file.writeInt32LE(type, 32);
  return file;
}

/** `fields` are `[name, type, width]`; each row is its text, starting with the mark of deletion. */
function dbf(fields, rows) {
  const header = Buffer.alloc(33 + fields.length * 32);
  const width = fields.reduce((sum, field) => sum + field[2], 1);
  header.writeUInt32LE(rows.length, 4);
  header.writeUInt16LE(header.length, 8);
  header.writeUInt16LE(width, 10);
  for (const [i, [name, type, size]] of fields.entries()) {
    header.write(name.padEnd(11, '\0') + type, 32 + i * 32);
    header[48 + i * 32] = size;
  }
  header[header.length - 1] = 13;
  return Buffer.concat([header, Buffer.from(rows.map((row) => row.padEnd(width)).join(''), 'latin1')]);
}

function parts(rings) {
  const starts = rings.map((_, i) => rings.slice(0, i).flat().length);
  return Buffer.concat([
    Buffer.alloc(32),
    ints(rings.length, rings.flat().length, ...starts),
    doubles(...rings.flat(2)),
  ]);
}

const square = (from, to) => [
  [from, from],
  [from, to],
  [to, to],
  [to, from],
  [from, from],
];
const names = (...rows) =>
  dbf(
    [['name', 'C', 5]],
    rows.map((name) => ` ${name}`),
  );
const onePoint = shp(1, [doubles(1, 2)]);

test('a shapefile in a bucket needs only its .dbf, in either case', async () => {
  const objects = { '/b/a.shp': onePoint, '/b/a.DBF': names('x') };
  const { url } = await webService(({ path }, response) => (objects[path] ? response.end(objects[path]) : 404));
  const maps = { type: 's3', url, bucket: 'b', accessKey: 'a', secretKey: '${{ secrets.KEY }}' };
  const { result } = await runWith({ maps }, [{ read: 'maps/a.shp' }], { variables: { KEY: 'k' } });
  expect(result).toEqual([{ name: 'x', geometry: { type: 'Point', coordinates: [1, 2] } }]);
});

test('attributes are exact, heights stay, and deleted rows are skipped', async () => {
  const fields = [
    ['id', 'N', 18],
    ['day', 'D', 8],
    ['ok', 'L', 1],
    ['name', 'C', 5],
  ];
  const siblings = {
    '.dbf': dbf(fields, [' 12345678901234567820270131TS\xfcd\x80', '*', ' ******************00000000?']),
    '.cpg': 'ANSI 1252\r\n',
  };
  const file = shp(11, [doubles(1, 2, 3, 0), doubles(0, 0, 0, 0), null]);
  expect(await records('shapefile', file, {}, { siblings, sizes: [7] })).toEqual([
    {
      id: 123456789012345678n,
      day: '2027-01-31',
      ok: true,
      name: 'Süd€',
      geometry: { type: 'Point', coordinates: [1, 2, 3] },
    },
    { id: null, day: null, ok: null, name: null, geometry: null },
  ]);
});

test('each hole joins the smallest outline around it, and no ring is lost', async () => {
  const hole = (from, to) => square(from, to).toReversed();
  const file = shp(5, [parts([hole(4, 5), square(0, 9), hole(1, 8), square(3, 6), hole(20, 21)])]);
  const [{ geometry }] = await records('shapefile', file, {}, { siblings: { '.dbf': names('a') } });
  expect(geometry).toEqual({
    type: 'MultiPolygon',
    coordinates: [[hole(0, 9), square(1, 8)], [hole(3, 6), square(4, 5)], [hole(20, 21)]],
  });
});

test('many shapes stay in step with their rows', async () => {
  const ids = Array.from({ length: 5000 }, (_, id) => id);
  const rows = await records(
    'shapefile',
    shp(
      1,
      ids.map((id) => doubles(id, 0)),
    ),
    {},
    { siblings: { '.dbf': names(...ids) } },
  );
  expect(rows.map(({ name, geometry }) => Number(name) - geometry.coordinates[0])).toEqual(ids.map(() => 0));
});

test('a zip gives its layer, with the system of its .prj', async () => {
  const layer = (stem) => ({
    [`${stem}.SHP`]: onePoint,
    [`${stem}.dbf`]: names(stem.at(-1)),
    [`${stem}.prj`]: Buffer.from('PROJCS["x",AUTHORITY["EPSG","3857"]]'),
  });
  const one = zipSync({ ...layer('maps/a'), '__MACOSX/maps/._a.shp': Buffer.from('x') });
  expect(await records('shapefile', one)).toMatchObject([{ name: 'a', geometry: { crs: 'EPSG:3857' } }]);
  const two = zipSync({ ...layer('a'), ...layer('b') });
  expect(await records('shapefile', two, { layer: 'b' })).toMatchObject([{ name: 'b' }]);
  await expect(read('shapefile', two)).rejects.toThrow('set `layer` to one of "a", "b"');
  await expect(read('shapefile', two, {}, { limits: { decompressed: 200 } })).rejects.toThrow('limits.decompressed');
});

test('a missing, short, foreign or unreadable part is named', async () => {
  const withTable = (file, table) => read('shapefile', file, {}, { siblings: { '.dbf': table } });
  await expect(read('shapefile', onePoint)).rejects.toThrow('its .dbf is missing');
  await expect(withTable(onePoint.subarray(0, -4), names('a'))).rejects.toThrow('the .shp is cut short');
  await expect(withTable(onePoint, names('a', 'b'))).rejects.toThrow('each of the 2 rows');
  for (const name of ['S\xfcd', 'caf\xe9'])
    await expect(withTable(onePoint, names(name))).rejects.toThrow('set `encoding`');
});

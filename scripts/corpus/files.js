// Reads every file under csv/, xlsx/, xml/ and geo/ of a folder through the built command, and checks what comes out.
// The counts and values were taken with other readers: Python's csv, json, sqlite3 and ElementTree, openpyxl and pyshp.
import { deepStrictEqual, ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: node scripts/corpus/files.js <corpus folder>');
  process.exit(2);
}

const command = process.env.MILLRACE_COMMAND ?? fileURLToPath(new URL('../../dist/millrace.js', import.meta.url));
const files = ['csv', 'xlsx', 'xml', 'geo']
  .flatMap((kind) => readdirSync(join(folder, kind), { recursive: true }).map((name) => `${kind}/${name}`))
  .filter((path) => statSync(join(folder, path)).isFile());
const isCompanion = (path) => /\.(?:dbf|prj|cpg|shx)$|csv-spectrum\/json\//.test(path);
const jsonOf = (path) => JSON.parse(readFileSync(join(folder, path), 'utf8'));
const area = 'Fläche am 31.12.2019 (km²)';

function geojsonCase(path, count) {
  const all = jsonOf(path).features.map(({ id, properties, geometry }) => ({
    ...properties,
    ...(id !== undefined && { id }),
    geometry,
  }));
  return { path, count, all };
}

/** `at` gives some fields of the records at those indexes; `all` gives every record. */
const cases = [
  ...files
    .filter((path) => path.includes('csv-spectrum/csvs/'))
    .map((path) => {
      const all = jsonOf(path.replace('/csvs/', '/json/').replace(/csv$/, 'json'));
      return { path, count: all.length, all };
    }),
  {
    path: 'csv/real/de-constituencies-2017-windows1252.csv',
    options: { encoding: 'windows-1252' },
    count: 299,
    at: { 0: { WKR_NR: '1', WKR_NAME: 'Flensburg – Schleswig' }, 298: { WKR_NAME: 'Homburg', LAND_ABK: 'SL' } },
  },
  {
    path: 'csv/real/de-election-2021-structure-bom.csv',
    options: { columns: { [area]: 'number' } },
    count: 316,
    at: { 0: { Land: 'Schleswig-Holstein', [area]: 2124.3 }, 315: { Land: 'Deutschland', [area]: 357581 } },
  },
  {
    path: 'xlsx/nebraska-1033-equipment.xlsx',
    count: 1036,
    at: {
      0: { county: 'ADAMS', fips: 31001, ship_date: '2008-07-11T00:00:00.000Z' },
      1035: { county: 'YORK', total_cost: 120, ship_date: '2012-04-20T00:00:00.000Z' },
    },
  },
  {
    path: 'xlsx/readxl-deaths.xlsx',
    count: 10,
    at: {
      0: { Name: 'David Bowie', Age: 69, 'Has kids': true, 'Date of birth': '1947-01-08' },
      9: { Name: 'George Michael' },
    },
  },
  {
    path: 'xlsx/readxl-deaths.xlsx',
    options: { sheet: 'other' },
    count: 10,
    at: { 0: { Name: 'Vera Rubin', Age: 88 }, 9: { Name: 'Pat Summit', 'Date of death': '2016-06-28' } },
  },
  {
    path: 'xml/ecb-eurofxref-daily.xml',
    options: { records: 'Envelope.Cube.Cube.Cube', columns: { rate: 'number' } },
    count: 31,
    at: { 0: { currency: 'USD', rate: 1.0556 }, 1: { currency: 'JPY', rate: 120.65 } },
  },
  {
    path: 'xml/iso4217-currencies.xml',
    options: { records: 'CcyTbl.CcyNtry' },
    count: 280,
    at: { 1: { CtryNm: 'ÅLAND ISLANDS' }, 2: { CcyNbr: '008' }, 28: { CcyNm: { IsFund: 'true', value: 'Mvdol' } } },
  },
  geojsonCase('geo/ne_110m_admin_0_countries.geojson', 177),
  geojsonCase('geo/ne_110m_populated_places_simple.geojson', 243),
  {
    path: 'geo/naturalearth_lowres/naturalearth_lowres.shp',
    count: 177,
    at: { 0: { name: 'Fiji', pop_est: 920938 }, 60: { name: "Côte d'Ivoire", gdp_md_est: 87120 } },
    check(rows) {
      deepStrictEqual(rows.flatMap(({ geometry }) => geometry.coordinates.flat(3)).length, 10_654 * 2);
      // Lesotho is a hole in South Africa.
      deepStrictEqual(
        [rows[25].geometry.type, rows[25].geometry.coordinates[0].length, rows[25].geometry.coordinates.length],
        ['Polygon', 82, 2],
      );
    },
  },
  {
    path: 'geo/world.gpkg',
    count: 177,
    at: { 0: { fid: 1, name_long: 'Fiji', pop: 885806, lifeExp: 69.96 } },
    check: ([{ geometry }]) => deepStrictEqual(geometry.coordinates[0][0][0], [-180, -16.555216566639196]),
  },
];

function verify(project, { path, options, count, at = {}, all, check }) {
  const steps = [{ read: { path: `corpus/${path}`, ...options } }];
  writeFileSync(join(project, 'workspaces/corpus/read.yaml'), JSON.stringify({ steps }));
  const run = [command, '-C', project, 'run', 'corpus/read'];
  const rows = JSON.parse(execFileSync(process.execPath, run, { maxBuffer: 2 ** 30, stdio: 'pipe' }));
  deepStrictEqual(rows.length, count);
  if (all) deepStrictEqual(rows, all);
  for (const [index, fields] of Object.entries(at)) deepStrictEqual(rows[index], { ...rows[index], ...fields });
  ok(
    rows.every(({ geometry }) => geometry?.crs === undefined),
    'all of this geometry is in WGS84',
  );
  check?.(rows);
}

const faults = files
  .filter((path) => !isCompanion(path) && !cases.some((known) => known.path === path))
  .map((path) => `${path}: nothing is known of this file`);
const project = mkdtempSync(join(tmpdir(), 'millrace-corpus-'));
try {
  mkdirSync(join(project, 'workspaces/corpus'), { recursive: true });
  writeFileSync(join(project, 'flow.config.yaml'), JSON.stringify({ folders: { corpus: resolve(folder) } }));
  for (const known of cases) {
    try {
      verify(project, known);
    } catch (error) {
      faults.push(`${known.path}: ${error.message.slice(0, 2000)}`);
    }
  }
} finally {
  rmSync(project, { recursive: true });
}
for (const fault of faults) console.error(fault);
console.log(`${cases.length} reads, ${faults.length} faults`);
process.exitCode = faults.length > 0 ? 1 : 0;

import { readFileSync } from 'node:fs';

const [pointsFile, countriesFile] = process.argv.slice(2);
const points = readFileSync(pointsFile, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

// As for Millrace, the join includes loading its library and its polygons.
console.error('join starts');
const { booleanPointInPolygon } = await import('@turf/boolean-point-in-polygon');
const { features } = JSON.parse(readFileSync(countriesFile, 'utf8'));
const names = points.map(
  ({ geometry }) => features.find((country) => booleanPointInPolygon(geometry, country))?.properties.name ?? null,
);
console.error('join ends');
console.log(JSON.stringify([{ names }]));

// Serves the ten largest places of a country from Natural Earth's GeoJSON, read as plain JSON, for every country in it.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { conclude, corpusPath, scratchProject } from './project.js';

const text = readFileSync(corpusPath('geo/ne_110m_populated_places_simple.geojson'), 'utf8');
const url = await scratchProject({
  'resources/places.geojson': text,
  'apis/places.yaml': `
security: public
endpoints:
  GET /largest/{country}: { workspace: places/largest }`,
  'workspaces/places/largest.yaml': `
parameters:
  country: { type: string }
steps:
  - read: { path: resources/places.geojson, format: json, records: features }
  - filter: row.properties.adm0name == params.country
  - set:
      name: \${{ row.properties.name }}
      population: \${{ row.properties.pop_max }}
  - select: [name, population]
  - sort: [-population, name]
  - limit: 10`,
}).serve();

const places = JSON.parse(text).features.map(({ properties }) => properties);
const countries = new Set([...places.map(({ adm0name }) => adm0name), 'Atlantis']);
const failures = [];
for (const country of countries) {
  const expected = places
    .filter(({ adm0name }) => adm0name === country)
    .map(({ name, pop_max }) => ({ name, population: pop_max }))
    .sort((a, b) => b.population - a.population || (a.name < b.name ? -1 : 1))
    .slice(0, 10);
  const answer = await (await fetch(`${url}/api/places/largest/${encodeURIComponent(country)}`)).json();
  if (!isDeepStrictEqual(answer, expected)) failures.push(`${country}: answered ${JSON.stringify(answer)}`);
}
conclude(failures, countries.size, 'countries are answered as expected');

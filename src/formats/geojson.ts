import { type Format, loadedOnUse } from './format.ts';
import { geojsonWriter } from './geo/geojson-writer.ts';
import { typingOptions } from './options.ts';

export const geojson: Format = {
  name: 'geojson',
  summary: 'Features: each is its properties, its id and its geometry.',
  extensions: ['.geojson'],
  mediaTypes: ['application/geo+json'],
  takes: { read: ['encoding', 'rowNumber', ...typingOptions], write: ['columns'] },
  read: loadedOnUse(async () => (await import('./geo/geojson-reader.ts')).readGeojson),
  writer: geojsonWriter,
};

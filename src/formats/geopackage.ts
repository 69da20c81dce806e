import { type Format, loadedOnUse, readOnly } from './format.ts';
import { typingOptions } from './options.ts';

export const geopackage: Format = {
  name: 'geopackage',
  summary: 'One layer of a GeoPackage. Read only.',
  extensions: ['.gpkg'],
  mediaTypes: ['application/geopackage+sqlite3'],
  takes: { read: ['layer', 'rowNumber', ...typingOptions], write: [] },
  read: loadedOnUse(async () => (await import('./geo/geopackage-reader.ts')).readGeopackage),
  ...readOnly('geopackage'),
};

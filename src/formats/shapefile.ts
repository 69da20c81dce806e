import { type Format, loadedOnUse, readOnly } from './format.ts';
import { typingOptions } from './options.ts';

export const shapefile: Format = {
  name: 'shapefile',
  summary: 'A shapefile with the files beside it, or a zip of them. Read only.',
  extensions: ['.shp', '.zip', '.shz'],
  mediaTypes: ['application/vnd.shp', 'application/x-zipped-shp'],
  takes: { read: ['layer', 'encoding', 'rowNumber', ...typingOptions], write: [] },
  read: loadedOnUse(async () => (await import('./shapefile/reader.ts')).readShapefile),
  ...readOnly('shapefile'),
};

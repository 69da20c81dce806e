import { type Format, loadedOnUse, readOnly } from './format.ts';
import { typingOptions } from './options.ts';

export const parquet: Format = {
  name: 'parquet',
  summary: 'An Apache Parquet or GeoParquet table. Read only.',
  extensions: ['.parquet'],
  mediaTypes: ['application/vnd.apache.parquet'],
  takes: { read: ['rowNumber', ...typingOptions], write: [] },
  read: loadedOnUse(async () => (await import('./parquet/reader.ts')).readParquet),
  ...readOnly('parquet'),
};

import { type Format, loadedOnUse } from './format.ts';
import { typingOptions } from './options.ts';
import { xlsxWriter } from './xlsx/writer.ts';

export const xlsx: Format = {
  name: 'xlsx',
  summary: 'One sheet of an Excel workbook.',
  extensions: ['.xlsx', '.xlsm'],
  mediaTypes: ['application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
  takes: { read: ['sheet', 'header', 'footer', 'rowNumber', ...typingOptions], write: ['columns', 'sheet'] },
  read: loadedOnUse(async () => (await import('./xlsx/reader.ts')).readXlsx),
  writer: xlsxWriter,
};

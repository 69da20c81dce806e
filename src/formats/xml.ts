import { type Format, loadedOnUse } from './format.ts';
import { typingOptions } from './options.ts';
import { xmlWriter } from './xml/writer.ts';

export const xml: Format = {
  name: 'xml',
  summary: 'A document in which one element repeats.',
  extensions: ['.xml'],
  mediaTypes: ['application/xml', 'text/xml'],
  takes: { read: ['records', 'encoding', 'rowNumber', ...typingOptions], write: ['columns', 'records'] },
  read: loadedOnUse(async () => (await import('./xml/reader.ts')).readXml),
  writer: xmlWriter,
};

import { delimited } from './delimited/format.ts';
import type { Format } from './format.ts';

export const tsv: Format = {
  name: 'tsv',
  summary: 'A table with a header, and tabs between its cells.',
  extensions: ['.tsv', '.tab'],
  mediaTypes: ['text/tab-separated-values'],
  ...delimited('\t'),
};

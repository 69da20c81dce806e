import { delimited } from './delimited/format.ts';
import type { Format } from './format.ts';

export const csv: Format = {
  name: 'csv',
  summary: 'A table with a header, and commas or another delimiter between its cells.',
  extensions: ['.csv'],
  mediaTypes: ['text/csv', 'application/csv'],
  ...delimited(','),
};

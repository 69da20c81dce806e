import type { Format } from '../format.ts';
import { typingOptions } from '../options.ts';
import { delimitedWriter } from './writer.ts';

/** What CSV and TSV share: they differ only in the delimiter that is written, and expected first. */
export function delimited(delimiter: string): Pick<Format, 'takes' | 'read' | 'writer'> {
  return {
    takes: {
      read: ['encoding', 'delimiter', 'rowNumber', 'header', 'footer', ...typingOptions],
      write: ['columns', 'delimiter', 'keepFormulas'],
    },
    async *read(bytes, options, limits) {
      const { readDelimited } = await import('./reader.ts');
      yield* readDelimited(bytes, options, limits, delimiter);
    },
    writer: (options) => delimitedWriter(options, delimiter),
  };
}

import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Splitter } from '../../src/formats/delimited/splitter.ts';

const seeded = { seed: 11, numRuns: 2000 };
const chunkSizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 4 });
const lineEnds = ['\r\n', '\n', '\r'];

function split(text, delimiter, sizes) {
  const splitter = new Splitter({ delimiter, spaced: false }, 1000);
  const rows = [];
  const drain = () => {
    for (let batch = splitter.take(); batch.length > 0; batch = splitter.take()) rows.push(...batch);
  };
  for (let at = 0, i = 0; at < text.length; at += sizes[i++ % sizes.length]) {
    splitter.push(text.slice(at, at + sizes[i % sizes.length]));
    drain();
  }
  splitter.end();
  drain();
  return rows;
}

const reference = (text, delimiter, options) =>
  parse(text, { delimiter, record_delimiter: lineEnds, relax_column_count: true, ...options });

test('well-formed text splits as in csv-parse, on the right lines, wherever chunks end', () => {
  const content = fc.string({ unit: fc.constantFrom(...'ab ,;\t|"\r\né'), maxLength: 5 });
  const table = fc.array(
    fc.tuple(fc.array(fc.tuple(content, fc.boolean()), { minLength: 2 }), fc.constantFrom(...lineEnds)),
  );
  const agrees = fc.property(table, fc.constantFrom(...',;\t|'), chunkSizes, (rows, delimiter, sizes) => {
    const cell = ([text, quoted]) =>
      quoted || /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = rows.map(([cells, end]) => cells.map(cell).join(delimiter) + end);
    const found = split(lines.join(''), delimiter, sizes);
    expect(found.map(({ cells }) => cells)).toEqual(reference(lines.join(''), delimiter));
    expect(found.map(({ line }) => line)).toEqual(
      lines.map(
        (_, i) =>
          lines
            .slice(0, i)
            .join('')
            .split(/\r\n?|\n/).length,
      ),
    );
  });
  fc.assert(agrees, { ...seeded, numRuns: 300 });
});

test('any text splits as in csv-parse, or has a quote that csv-parse refuses too', () => {
  const agrees = fc.property(
    fc.string({ unit: fc.constantFrom(...'aa,,"\r\n'), maxLength: 14 }),
    chunkSizes,
    (text, sizes) => {
      let rows = null;
      try {
        rows = split(text, ',', sizes);
      } catch (error) {
        expect(error.message).toContain('a quote is never closed');
      }
      if (!rows || rows.some(({ fault }) => fault)) expect(() => reference(text, ',')).toThrow(/quote/i);
      else expect(rows.map(({ cells }) => cells)).toEqual(reference(text, ',', { relax_quotes: true }));
    },
  );
  fc.assert(agrees, seeded);
});

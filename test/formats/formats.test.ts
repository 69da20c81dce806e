import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import {
  formatName,
  formatNamed,
  formatOfMediaType,
  formatOfPath,
  formats,
  negotiableFormats,
} from '../../src/formats/formats.ts';
import { readOptions } from '../../src/formats/options.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { endless, read, records, write } from './reading.ts';

test('a format is found by name, extension or media type', () => {
  expect(formatName.options).toEqual(expect.arrayContaining(['json', 'csv', 'xlsx']));
  expect(formatOfPath('data/Orders.CSV')?.name).toBe('csv');
  expect(formatOfPath('a.csv/log.jsonl')?.name).toBe('ndjson');
  expect(formatOfPath('notes.txt')).toBeUndefined();
  expect(formatOfMediaType('application/problem+json')?.name).toBe('json');
  expect(formatOfMediaType('text/plain')).toBeUndefined();
  expect(() => formatNamed('cvs')).toThrow('did you mean "csv"?');
});

test('options refuse an unknown encoding and an unusable delimiter', () => {
  const accepts = (options) => z.strictObject(readOptions).safeParse(options).success;
  expect(accepts({ encoding: 'latin1', delimiter: '\t', header: false })).toBe(true);
  expect([{ encoding: 'ansi' }, { delimiter: '\\t' }, { delimiter: '"' }].map(accepts)).toEqual([false, false, false]);
});

test('a browser is not offered XML, and nobody a format that cannot be written', () => {
  const offered = (accept) => negotiableFormats(accept).map(({ name }) => name);
  expect(offered('application/xml')).toEqual(['json', 'ndjson', 'csv', 'tsv', 'xlsx', 'xml', 'geojson']);
  expect(offered('text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8')).not.toContain('xml');
  expect(() => formatNamed('parquet').writer({})).toThrow('parquet can be read but not written');
});

const sources = {
  json: { start: '[', record: '{"a":"x"},', open: '[{"a":"' },
  ndjson: { start: '', record: '{"a":"x"}\n', open: '{"a":"' },
  csv: { start: 'a\n', record: 'x\n', open: 'a\n"' },
  tsv: { start: 'a\n', record: 'x\n', open: 'a\n' },
};

describe.each(formats.filter(({ name }) => name in sources))('$name', (format) => {
  const { name } = format;
  const rows = [
    { id: '1', text: 'Süd – €5' },
    { id: '2', text: 'a "b",\tc\r\nd' },
  ];
  const file = write(name, [rows]);

  test('reads what it wrote, a byte at a time and after a byte order mark', async () => {
    expect(await records(name, `\uFEFF${file}`, {}, { sizes: [1] })).toEqual(rows);
  });

  test('reads the encoding that it is told', async () => {
    const windows = Buffer.from(file.replace('–', '\x96').replace('€', '\x80'), 'latin1');
    expect(await records(name, windows, { encoding: 'windows-1252' })).toEqual(rows);
    expect(await records(name, Buffer.from(`\uFEFF${file}`, 'utf16le'), { encoding: 'utf-16' })).toEqual(rows);
    await expect(read(name, windows)).rejects.toThrow('`encoding`');
  });

  test('numbers records from 1, in batches of at most 1,000', async () => {
    const many = Array.from({ length: 2500 }, () => ({ a: 'x' }));
    const { rows, batches } = await read(name, write(name, [many]), { rowNumber: 'n' });
    expect(rows.map(({ n }) => n)).toEqual(many.map((_, index) => index + 1));
    expect(Math.max(...batches)).toBeLessThanOrEqual(1000);
  });

  test('writes only `columns`, in their order', async () => {
    const [row] = await records(name, write(name, [[{ a: 'x', b: 'y', c: 'z' }]], { columns: ['c', 'a'] }));
    expect(JSON.stringify(row)).toBe('{"c":"z","a":"x"}');
  });

  test('reads no further than it is asked, and closes its source', async () => {
    const source = endless(sources[name].start, sources[name].record);
    for await (const batch of format.read(source, {}, defaultLimits)) if (batch.rows.length > 0) break;
    expect(source).toMatchObject({ taken: 1, closed: true });
  });

  test('refuses an endless record by naming its limit', async () => {
    const source = endless(sources[name].open, 'xxxxxxxx');
    const batches = format.read(source, {}, { ...defaultLimits, record: 2 ** 20 });
    await expect(batches[Symbol.asyncIterator]().next()).rejects.toThrow('longer than 1MB (limits.record)');
    expect(source.taken).toBeLessThan(70);
    expect(source.closed).toBe(true);
  });

  test('reads a huge record from small chunks', async () => {
    const huge = [{ a: 'x"\n'.repeat(500_000) }, { a: 'y' }];
    const found = await records(name, write(name, [huge]), {}, { sizes: [500] });
    expect(found.map(({ a }, index) => a === huge[index].a)).toEqual([true, true]);
  });
});

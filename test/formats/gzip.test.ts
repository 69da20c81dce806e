import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { read, records, write, writeBytes } from './reading.ts';

const rows = Array.from({ length: 20_000 }, (_, id) => ({ id: String(id * 7919), name: 'Süd' }));

test.each(['csv', 'json', 'xml', 'xlsx'])('%s is written and read inside gzip', async (name) => {
  expect(await records(`a.${name}.GZ`, writeBytes(`a.${name}.gz`, [rows.slice(0, 1), [], rows.slice(1)]))).toEqual(
    rows,
  );
});

test('zlib unpacks what is written, even with no records', () => {
  for (const batches of [[], [rows, rows]])
    expect(gunzipSync(writeBytes('a.csv.gz', batches)).toString()).toBe(write('csv', batches));
});

test('a file that is cut short, is not gzip or unpacks to too much is refused', async () => {
  const file = gzipSync(write('csv', [rows]));
  await expect(read('a.csv.gz', file.subarray(0, -20))).rejects.toThrow('not a valid gzip file');
  await expect(read('a.csv.gz', 'a,b\n')).rejects.toThrow('not a valid gzip file');
  await expect(read('a.csv.gz', file, {}, { limits: { decompressed: 1000 } })).rejects.toThrow('limits.decompressed');
});

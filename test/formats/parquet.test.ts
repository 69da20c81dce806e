import { brotliCompressSync, gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { read, records } from './reading.ts';

const ids = Array.from({ length: 2500 }, (_, id) => id);
const compressors = { GZIP: gzipSync, BROTLI: brotliCompressSync };
const numbered = (options) =>
  parquetWriteBuffer({ columnData: [{ name: 'id', data: ids, type: 'INT32' }], compressors, ...options });

async function column(element, data) {
  const schema = [
    { name: 'root', num_children: 1 },
    { name: 'v', repetition_type: 'OPTIONAL', ...element },
  ];
  return (await records('parquet', parquetWriteBuffer({ schema, columnData: [{ name: 'v', data }] }))).map(
    ({ v }) => v,
  );
}

test.each(['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI'])('row groups in %s are read in order', async (codec) => {
  expect(await records('parquet', numbered({ codec, rowGroupSize: 1200 }))).toEqual(ids.map((id) => ({ id })));
});

test('integers and decimals are exact', async () => {
  expect(await column({ type: 'INT64' }, [1n, 2n ** 62n, null])).toEqual([1, 2n ** 62n, null]);
  const decimal = { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, converted_type: 'DECIMAL', precision: 30, scale: 2 };
  expect(await column(decimal, [-5n, 1230n, 1234567890123456789012n, 10n ** 22n, null])).toEqual([
    -0.05,
    12.3,
    '12345678901234567890.12',
    10n ** 20n,
    null,
  ]);
});

test('dates and times are text in UTC, and what JSON cannot hold is null', async () => {
  const time = new Date('2027-01-31T08:30:00Z');
  expect(await column({ type: 'INT64', converted_type: 'TIMESTAMP_MICROS' }, [time])).toEqual([time.toISOString()]);
  expect(await column({ type: 'INT32', converted_type: 'DATE' }, [new Date('1969-12-31')])).toEqual(['1969-12-31']);
  expect(await column({ type: 'DOUBLE' }, [Number.NaN, 1.5])).toEqual([null, 1.5]);
});

test('a geometry column becomes `geometry`', async () => {
  const point = { type: 'Point', coordinates: [1, 2] };
  const file = parquetWriteBuffer({ columnData: [{ name: 'geom', data: [point], type: 'GEOMETRY' }] });
  expect(await records('parquet', file, { crs: 'EPSG:3857' })).toEqual([{ geometry: { ...point, crs: 'EPSG:3857' } }]);
});

test('a file that unpacks to too much is refused', async () => {
  await expect(read('parquet', numbered({}), {}, { limits: { decompressed: 5000 } })).rejects.toThrow(
    'limits.decompressed',
  );
});

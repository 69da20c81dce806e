import { beforeAll, expect, test } from 'vitest';
import { codesOf } from '../connections/servers.ts';
import { sql, sqlSuite } from '../steps/services/sql-suite.ts';
import { newDatabase } from './databases.ts';

let server: Awaited<ReturnType<typeof newDatabase>>;
beforeAll(async () => {
  server = await newDatabase('postgres');
  return server.remove;
});

const { database } = sqlSuite({
  connect: () => ({ settings: { type: 'postgres', url: server.url } }),
  series: (count) => `select generate_series(1, ${count}) as id`,
  endless: 'select pg_sleep(600)',
  timeType: 'timestamptz',
  isRunning: async (mark) =>
    (await server.ask('select query from pg_stat_activity')).some(({ query }) => query?.includes(mark)),
});

test("PostgreSQL's own types become JSON without loss", async () => {
  const { query } = await database();
  const text = String.raw`select 0.1234567890123456789 as fine, 12345678901234.50 as near, 'NaN'::float8 as nan,
    '2027-01-31 08:30'::timestamp as at, '\x0102'::bytea as bytes, :tags::text[] as tags, :list::jsonb as list,
    array[[1, null]]::bigint[] as grid, 2 = any(:ids) as found, $$:no$$ as quoted`;
  const tags = ['a,"b"\\', null, 'NULL'];
  expect(await query(text, { tags, list: [1], ids: [1, 2] })).toEqual([
    {
      fine: '0.1234567890123456789',
      near: 12345678901234.5,
      nan: 'NaN',
      at: '2027-01-31T08:30:00.000Z',
      bytes: 'AQI=',
      tags,
      list: [1],
      grid: [[1, null]],
      found: true,
      quoted: ':no',
    },
  ]);
});

test('a value that does not fit is invalid, and is not quoted', async () => {
  const { query } = await database();
  expect(await query('select :n::integer', { n: 'hush-hush' })).toMatch(
    /does not fit its column or operation: SQLSTATE 22P02$/,
  );
});

test('a lost line rejects one record, and the next gets a new line', async () => {
  const { run } = await database();
  const step = sql('select case when :cut then pg_terminate_backend(pg_backend_pid()) end, pg_sleep(0.05)', {
    cut: '${{ row.cut }}',
  });
  const { result } = await run([{ id: 'ask', ...step }, ...codesOf('ask')], {
    input: [{ cut: true }, { cut: false }],
    pool: 1,
  });
  expect(result).toEqual([{ code: 'unavailable' }]);
});

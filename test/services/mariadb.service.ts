import { beforeAll, expect, test } from 'vitest';
import { sqlSuite } from '../steps/services/sql-suite.ts';
import { newDatabase } from './databases.ts';

let server: Awaited<ReturnType<typeof newDatabase>>;
beforeAll(async () => {
  server = await newDatabase('mysql');
  return server.remove;
});

const { database } = sqlSuite({
  connect: () => ({ settings: { type: 'mysql', url: server.url } }),
  series: (count) => `select seq as id from seq_1_to_${count}`,
  endless: 'select sleep(600)',
  timeType: 'datetime(3)',
  isRunning: async (mark) =>
    (await server.ask('show full processlist')).some(({ Info }) => Info?.includes(mark) ?? false),
});

test("MariaDB's own types become JSON without loss", async () => {
  const { query, table } = await database(
    'fine decimal(30,20)',
    'small float',
    'bytes blob',
    'most bigint unsigned',
    'at varchar(30)',
  );
  const at = '2027-01-31T08:30:00.000Z';
  await query(`insert into ${table} values (:fine, 0.1, x'0102', 18446744073709551615, :at)`, {
    fine: '0.1234567890123456789',
    at,
  });
  expect(await query(`select * from ${table}`)).toEqual([
    { fine: '0.12345678901234567890', small: 0.1, bytes: 'AQI=', most: 18446744073709551615n, at },
  ]);
});

test('a value that does not fit is invalid, and only its column is named', async () => {
  const { query, table } = await database('amount integer');
  expect(await query(`insert into ${table} values (:n)`, { n: 'hush-hush' })).toMatch(/operation: amount, error 1366$/);
});

import { randomUUID } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { codesOf, runWith } from '../../connections/servers.ts';
import { serve } from '../../harness.ts';

export const sql = (query, values?, more?) => ({ sql: { connection: 'db', query, values, ...more } });
const field = (name) => `\${{ row.${name} }}`;
const ids = (count) => Array.from({ length: count }, (_, index) => ({ id: index + 1 }));

/**
 * What every kind of database must do. `connect` gives a connection's settings and any folders that it needs,
 * `series(n)` is a query for the ids 1 to n, and `endless` one that never answers. `isRunning` looks for a marked query.
 */
export function sqlSuite({ connect, series, endless, timeType, isRunning }) {
  async function database(...columns) {
    const { settings, folders } = connect();
    const run = (workspace, { pool, ...options } = {}) =>
      runWith({ db: { ...settings, pool } }, workspace, { folders, ...options });
    const table = `t${randomUUID().slice(0, 8)}`;
    const query = async (text, values?) => {
      const { result, error } = await run([sql(text, values)]);
      return error ?? result;
    };
    if (columns.length > 0) expect(await query(`create table ${table} (${columns.join(', ')})`)).toEqual([{}]);
    const insert = sql(`insert into ${table} (id) values (:id)`, { id: field('id') });
    const stored = async () => (await query(`select id from ${table} order by id`)).map(({ id }) => id);
    return { run, query, table, insert, stored, config: { connections: { db: settings }, folders } };
  }
  const keyed = () => database('id integer primary key');

  describe('values', () => {
    test('guarantee 9: text reaches the database as a value, never as SQL', async () => {
      const { query, table } = await database('name varchar(200)');
      const name = `x'); drop table ${table}; -- \\' :other ? $1 "é😀`;
      await query(`insert into ${table} values (:name)`, { name });
      expect(await query(`select name, ':name' as mark from ${table} where name = :name -- :no`, { name })).toEqual([
        { name, mark: ':name' },
      ]);
    });

    test('columns that share a name are all kept', async () => {
      const { query } = await database();
      expect(await query('select 1 as id, 2 as id')).toEqual([{ id: 1, id_2: 2 }]);
    });

    test('big integers, decimals, booleans, JSON, dates and times come back as they went, in any zone', async () => {
      vi.stubEnv('TZ', 'Pacific/Auckland');
      const { run, query, table } = await database(
        'big bigint',
        'price decimal(10,2)',
        'ok boolean',
        'doc json',
        'day date',
        `at ${timeType}`,
        'code varchar(20)',
        'gap integer',
      );
      const row = {
        big: 9007199254740993n,
        price: 19.9,
        ok: true,
        doc: { a: [1, 9007199254740993n] },
        day: '2027-01-31',
        at: '2027-01-31T23:30:00.250Z',
        code: 1e15,
        gap: null,
      };
      const names = Object.keys(row);
      const insert = sql(
        `insert into ${table} values (${names.map((name) => `:${name}`)})`,
        Object.fromEntries(names.map((name) => [name, field(name)])),
      );
      expect((await run([insert], { input: [row, { ...row, big: 9007199254740992n }] })).error).toBeUndefined();
      const found = await run(
        [sql(`select * from ${table} where big = :big and at = :at`, { big: field('big'), at: field('at') })],
        { input: [row] },
      );
      expect(found.result).toEqual([{ ...row, code: '1000000000000000' }]);
      expect(await query(`select count(*) as n from ${table}`)).toEqual([{ n: 2 }]);
      vi.unstubAllEnvs();
    });

    test('a list fills "in", also when it is empty', async () => {
      const { query } = await database();
      const where = (test, list) =>
        query(`select id from (${series(3)}) s where id ${test} (:list) order by id`, { list });
      expect(await where('in', [1, 3])).toEqual([{ id: 1 }, { id: 3 }]);
      expect(await where('not in', [1, 3])).toEqual([{ id: 2 }]);
      expect(await where('in', [])).toEqual([]);
      expect(await where('NOT IN', [])).toEqual(ids(3));
    });

    test('a filter may be optional, and a limit a value', async () => {
      const { query } = await database();
      const text = `select id from (${series(3)}) s where :id is null or id = :id order by id limit :most`;
      expect(await query(text, { id: null, most: 2 })).toEqual(ids(2));
      expect(await query(text, { id: 3, most: 2 })).toEqual([{ id: 3 }]);
    });

    test('"into" keeps the record, and holds a list even if nothing is found', async () => {
      const { run } = await database();
      const step = sql(
        `select id from (${series(2)}) s where id <= :most order by id`,
        { most: field('most') },
        { into: 'found' },
      );
      expect((await run([step], { input: [{ most: 0 }, { most: 2 }] })).result).toEqual([
        { most: 0, found: [] },
        { most: 2, found: ids(2) },
      ]);
    });
  });

  describe('errors', () => {
    test.each([undefined, 'db'])(
      'a batch rejects exactly the records at fault (transaction: %s)',
      async (transaction) => {
        const { run, insert, stored } = await keyed();
        const input = ids(2500).flatMap((row) => (row.id % 700 === 0 ? [row, { id: row.id - 1 }] : [row]));
        const steps = [
          { id: 'add', ...insert },
          { from: 'add.rejected', set: { code: field('error.code') } },
          { select: ['id', 'code'] },
        ];
        const { result } = await run({ transaction, steps }, { input });
        expect(result).toEqual([699, 1399, 2099].map((id) => ({ id, code: 'conflict' })));
        expect(await stored()).toHaveLength(2500);
      },
    );

    test('writing stops at a rejection that nothing handles, and names its record', async () => {
      const { run, insert, stored } = await keyed();
      const { error } = await run([insert], { input: [{ id: 1 }, { id: 2 }, { id: 1 }, { id: 3 }] });
      expect(error).toMatch(/record 3 .*same key/);
      expect(await stored()).toEqual([1, 2]);
    });

    test('a broken rule is invalid, and its message holds no value', async () => {
      const { run, table } = await database("name varchar(20) not null check (name <> 'hush-hush')");
      for (const name of [null, 'hush-hush']) {
        const { failure, error } = await run([sql(`insert into ${table} values (:name)`, { name })]);
        expect(failure.code).toBe('invalid');
        expect(error.replace(/CHECK.*/, '')).not.toContain('hush');
      }
    });

    test("a mistake in the query is told in the database's words", async () => {
      const { query } = await database();
      expect(await query('select 1 from absent_table')).toContain('absent_table');
    });

    test('an API answers an unhandled conflict with 409, and shows no internals', async () => {
      const { insert, table, config } = await keyed();
      const { request } = await serve({
        'flow.config.yaml': JSON.stringify(config),
        'workspaces/shop/add.yaml': JSON.stringify({ steps: [insert] }),
        'apis/shop.yaml':
          'security: public\nendpoints:\n  POST /items:\n    body: { schema: { type: object } }\n    workspace: shop/add',
      });
      const replies = await Promise.all(ids(12).map(() => request('POST /api/shop/items', { json: { id: 4711 } })));
      expect(replies.map(({ status }) => status).sort()).toEqual([200, ...Array(11).fill(409)]);
      expect(replies.find(({ status }) => status === 409).text).not.toMatch(new RegExp(`${table}|4711`));
    });
  });

  describe('streaming', () => {
    test.each([undefined, 'db'])(
      'a long query feeds others over a pool of one (transaction: %s)',
      async (transaction) => {
        const { run, insert, stored } = await keyed();
        const steps = [
          sql(series(30_000)),
          insert,
          { filter: 'row.id % 10000 == 0' },
          sql(`select id from (${series(3)}) s where id * 10000 = :id`, { id: field('id') }),
        ];
        expect((await run({ transaction, steps }, { pool: 1 })).result).toEqual(ids(3));
        expect(await stored()).toHaveLength(30_000);
      },
    );

    test('a query of which enough has been read is left, and the next one still runs', async () => {
      const { run } = await database();
      const { result } = await run(
        [sql(series(1e9)), { limit: 2 }, { aggregate: { fields: { n: { count: '*' } } } }, sql(series(1))],
        { pool: 1 },
      );
      expect(result).toEqual(ids(1));
    });

    test('a transaction commits after a query that was not read to its end', async () => {
      const { run, insert, stored } = await keyed();
      await run({ transaction: 'db', steps: [insert, sql(series(20_000)), { limit: 1 }] }, { input: ids(1) });
      expect(await stored()).toEqual([1]);
    });

    test('guarantee 16: a deadline stops the query in the database', async () => {
      const { run } = await database();
      const mark = randomUUID();
      const running = run([sql(`${endless} /* ${mark} */`)], { timeout: 3000 });
      await expect.poll(() => isRunning(mark), { interval: 50 }).toBe(true);
      expect((await running).failure.code).toBe('timeout');
      await expect.poll(() => isRunning(mark), { interval: 50 }).toBe(false);
    });

    test('a silent database rejects the record after limits.idleUpstream', async () => {
      const { run } = await database();
      const { result } = await run([{ id: 'slow', ...sql(endless) }, ...codesOf('slow')], {
        limits: { idleUpstream: '300ms' },
      });
      expect(result).toEqual([{ code: 'timeout' }]);
    });
  });

  describe('transactions', () => {
    const callee = (workspace) => ({ files: { 'workspaces/test/inner.yaml': JSON.stringify(workspace) } });
    const failOn2 = [{ filter: 'row.id == 2' }, { fail: 'no' }];

    test('nothing is kept of a run that fails', async () => {
      const { run, insert, stored } = await keyed();
      expect((await run({ transaction: 'db', steps: [insert, ...failOn2] }, { input: ids(3) })).error).toContain('no');
      expect(await stored()).toEqual([]);
    });

    test('a called workspace joins the transaction of its caller', async () => {
      const { run, insert, stored } = await keyed();
      await run(
        { transaction: 'db', steps: [{ call: 'test/inner' }, ...failOn2] },
        { input: ids(3), ...callee({ steps: [insert] }) },
      );
      expect(await stored()).toEqual([]);
    });

    test.each(['caller', 'callee'])(
      'a failed call that is handled leaves nothing of its own (declared by the %s)',
      async (who) => {
        const { run, insert, stored } = await keyed();
        const transaction = (role) => (role === who ? 'db' : undefined);
        const inner = callee({ transaction: transaction('callee'), steps: [insert, ...failOn2] });
        const steps = [{ id: 'inner', call: 'test/inner' }, ...codesOf('inner')];
        expect(
          (await run({ transaction: transaction('caller'), steps }, { input: ids(3), ...inner })).result,
        ).toHaveLength(1);
        expect(await stored()).toEqual([1, 3]);
      },
    );
  });

  return { database };
}

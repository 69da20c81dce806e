import { describe, expect, test } from 'vitest';
import { connectionKinds, literalCredentials } from '../../src/connections/connections.ts';
import { Pool } from '../../src/connections/pool.ts';
import { exactNumber } from '../../src/connections/sql/cells.ts';
import { Connections } from '../../src/runtime/connections.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { problemsOf } from '../harness.ts';

const configOf = (entries) => ({ 'flow.config.yaml': `connections:${entries.replaceAll('\n', '\n  ')}` });

test.each(connectionKinds)('the example of $type passes check', ({ example }) => {
  expect(problemsOf(configOf(example))).toEqual([]);
});

test.each([
  ['{ type: postgress, url: x }', 'did you mean "postgres"?'],
  ['{ url: x }', '"type" is missing'],
  ['{ type: http }', 'either "url" or "self"'],
  ['{ type: sqlite, url: data/a.db, setpu: x }', 'did you mean "setup"?'],
])('check reports %s', (settings, message) => {
  expect(problemsOf(configOf(`\na: ${settings}`))).toEqual([expect.stringContaining(message)]);
});

test('credentials are found wherever they stand without an expression', () => {
  const found = (connection) => literalCredentials(connection).map(({ path, value }) => `${path.join('.')} ${value}`);
  expect(
    found({
      url: 'postgres://ana:a@b@host/db?password=c',
      auth: { basic: { user: 'ana', password: 1234 } },
      headers: { 'X-Api-Key': 'd', Accept: 'e' },
    }),
  ).toEqual(['url a@b', 'url c', 'auth.basic.password 1234', 'headers.X-Api-Key d']);
  expect(
    found({
      url: 'mysql://ana:${{ secrets.A ?? env.B }}@host:3306/db',
      headers: { Authorization: 'Token ${{ secrets.A }}' },
    }),
  ).toEqual([]);
});

test.each([
  ['19.90', 19.9],
  ['0.0000001000000000', 1e-7],
  ['9007199254740993.00', 9007199254740993n],
  ['-12345678901234.56', -12345678901234.56],
  ['1234567890123456.78', '1234567890123456.78'],
])('the decimal %s stays exact', (text, value) => expect(exactNumber(text)).toBe(value));

describe('live connections', () => {
  const kinds = [
    {
      type: 'http',
      open: () => ({
        isClosed: false,
        async close() {
          this.isClosed = true;
        },
      }),
    },
  ];
  const source = (url) => ({ connections: { crm: { type: 'http', url } }, context: { limits: defaultLimits } });

  test('outlive a reload that does not change them', () => {
    const connections = new Connections();
    const before = connections.lease('crm', kinds, source('a'));
    before.release();
    connections.retain(source('a'));
    expect(connections.lease('crm', kinds, source('a')).connection).toBe(before.connection);
    expect(before.connection.isClosed).toBe(false);
  });

  test('that have changed close when their last run ends', () => {
    const connections = new Connections();
    const [first, second] = [1, 2].map(() => connections.lease('crm', kinds, source('a')));
    connections.retain(source('b'));
    first.release();
    first.release();
    expect(first.connection.isClosed).toBe(false);
    second.release();
    expect(first.connection.isClosed).toBe(true);
  });
});

test('a pool serves its waiters in order, and one that gives up costs it no line', async () => {
  const line = async () => ({ isAlive: true, async connect() {}, async close() {} });
  const pool = new Pool(line, 1, { name: 'db', limits: defaultLimits });
  const held = await pool.acquire();
  const leaving = new AbortController();
  const order = [];
  const waits = [undefined, leaving.signal, undefined].map((signal, index) =>
    pool.acquire(signal).then((lease) => order.push(index) && lease.release()),
  );
  leaving.abort();
  held.release();
  await Promise.allSettled(waits);
  expect([order, pool.isBusy]).toEqual([[0, 2], false]);
  await pool.close();
});

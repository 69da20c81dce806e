import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { codesOf, portThat, runWith } from '../../connections/servers.ts';
import { makeProject, problemsOf } from '../../harness.ts';
import { sql, sqlSuite } from './sql-suite.ts';

const counting = 'with recursive s(id) as (select 1 union all select id + 1 from s';
const db = { type: 'sqlite', url: 'data/shop.db' };

describe('SQLite', () => {
  sqlSuite({
    connect: () => ({ settings: { type: 'sqlite', url: 'kept/shop.db' }, folders: { kept: makeProject().root } }),
    series: (count) => `${counting} where id < ${count}) select id from s`,
    endless: `${counting}) select count(*) from s`,
    timeType: 'datetime',
    isRunning: () =>
      /^\s*(\d+) R.*--eval/m.test(
        execFileSync('ps', ['-A', '-ww', '-o', 'ppid=,stat=,args='], { encoding: 'utf8' })
          .split('\n')
          .filter((line) => Number.parseInt(line, 10) === process.pid)
          .join('\n'),
      ),
  });

  test('"setup" prepares a new file', async () => {
    const setup = 'create table if not exists a (id); insert into a values (7)';
    expect((await runWith({ db: { ...db, setup } }, [sql('select * from a')])).result).toEqual([{ id: 7 }]);
  });

  test('a write waits for a lock without stalling the event loop', async () => {
    const { root, path } = makeProject();
    const other = new Sqlite(path('shop.db')).exec('create table a (id); begin immediate');
    setTimeout(() => other.exec('commit').close(), 500);
    const connections = { db: { ...db, url: 'kept/shop.db' } };
    const { result } = await runWith(connections, [sql('insert into a values (1) returning id')], {
      folders: { kept: root },
    });
    expect(result).toEqual([{ id: 1 }]);
  });

  test('guarantee 16: a commit that is refused fails the run, and its files do not appear', async () => {
    const setup = 'create table a (id primary key); create table b (a references a deferrable initially deferred)';
    const steps = [{ write: 'data/out.json' }, sql('insert into b values (1)')];
    const { failure, project } = await runWith({ db: { ...db, setup } }, { transaction: 'db', steps });
    expect(failure.code).toBe('conflict');
    expect(() => project.read('data/out.json')).toThrow();
  });

  test('a file in resources is read-only, and no path leaves its folder', async () => {
    const { path } = makeProject();
    new Sqlite(path('a.db')).exec('create table a (id); insert into a values (1)').close();
    const files = { 'resources/a.db': readFileSync(path('a.db')) };
    const run = (url, query) => runWith({ db: { ...db, url } }, [sql(query)], { files });
    expect((await run('resources/a.db', 'select * from a')).result).toEqual([{ id: 1 }]);
    expect((await run('resources/a.db', 'delete from a')).failure.code).toBe('forbidden');
    expect((await run('data/../a.db', 'select 1')).failure.code).toBe('forbidden');
  });
});

describe.each(['postgres', 'mysql'])('a %s server', (type) => {
  const ask = (port) =>
    runWith(
      { db: { type, url: '${{ secrets.URL }}' } },
      [
        { id: 'ask', ...sql('select 1') },
        { from: 'ask.rejected', select: ['error'] },
      ],
      {
        variables: { URL: `${type}://ana:hush-hush@127.0.0.1:${port}/shop` },
        limits: { idleUpstream: '2s' },
      },
    );

  test('that says nothing costs limits.idleUpstream', async () => {
    expect((await ask(await portThat())).result[0].error).toMatchObject({
      code: 'timeout',
      message: expect.stringContaining('limits.idleUpstream'),
    });
  });

  test('that hangs up is unavailable, and its password is not shown', async () => {
    const [{ error }] = (await ask(await portThat((socket) => socket.destroy()))).result;
    expect(error.code).toBe('unavailable');
    expect(error.message).not.toContain('hush');
  });

  test('whose secret is missing rejects each record', async () => {
    const { result } = await runWith({ db: { type, url: '${{ secrets.URL }}' } }, [
      { id: 'ask', ...sql('select 1') },
      ...codesOf('ask'),
    ]);
    expect(result).toEqual([{ code: 'unavailable' }]);
  });
});

describe('check', () => {
  const problems = (query, values?) =>
    problemsOf({
      'flow.config.yaml': JSON.stringify({ connections: { db } }),
      'workspaces/a/b.yaml': JSON.stringify({ steps: [sql(query, values)] }),
    });

  test.each([
    ['select ${{ row.id }}', undefined, 'a query is literal'],
    ['select :cdoe', { code: 1 }, '"values" has no "cdoe"; did you mean ":code"?'],
    ["select ':code'", { code: 1 }, 'does not use :code'],
    ['delete from a; delete from b', undefined, 'one statement'],
    ['BEGIN', undefined, 'transaction: <connection>'],
  ])('guarantee 9: refuses %s', (query, values, message) => {
    expect(problems(query, values)).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    'select a::text, b[1:n], $x$ :no; $x$, :id;',
    String.raw`select 'it\'s :no', :id # :no`,
    "select /* it's */ [:no], :id",
  ])('accepts what one dialect accepts: %s', (query) => expect(problems(query, { id: 1 })).toEqual([]));
});

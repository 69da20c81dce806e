import { randomUUID } from 'node:crypto';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { freePorts, home } from './programs.ts';

async function askPostgres(server, query) {
  const client = new pg.Client(`${server}/postgres`);
  await client.connect();
  return (await client.query(query).finally(() => client.end())).rows;
}

async function askMariadb(server, query) {
  const connection = await mysql.createConnection(server);
  return (await connection.query(query).finally(() => connection.end()))[0];
}

async function startPostgres(port, probe) {
  const { folder, run, start } = home('postgres');
  run('initdb', ['-D', 'data', '-U', 'postgres', '--auth=trust', '--no-sync', '-E', 'UTF8', '--no-locale']);
  return start('postgres', ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', folder], probe, { signal: 'SIGINT' });
}

async function startMariadb(port, probe) {
  const { folder, run, start } = home('mysql');
  const common = ['--no-defaults', `--datadir=${folder}/data`];
  run('mariadb-install-db', [...common, '--auth-root-authentication-method=normal', '--skip-test-db']);
  return start(
    'mariadbd',
    [...common, '--bind-address=127.0.0.1', `--port=${port}`, `--socket=${folder}/socket`],
    probe,
  );
}

const kinds = {
  postgres: {
    address: 'postgres://postgres@127.0.0.1',
    usualPort: 5432,
    ask: askPostgres,
    start: startPostgres,
    create: '',
    drop: 'with (force)',
  },
  mysql: {
    address: 'mysql://root@127.0.0.1',
    usualPort: 3306,
    ask: askMariadb,
    start: startMariadb,
    create: 'character set utf8mb4',
    drop: '',
  },
};

/** A new database: in the server on the usual port if that lets us in, and else in a server that is started for it. */
export async function newDatabase(type) {
  const { address, usualPort, ask, start, create, drop } = kinds[type];
  let server = `${address}:${usualPort}`;
  const probe = () => ask(server, 'select 1');
  let stop: (() => Promise<void>) | undefined;
  if (process.env.MILLRACE_OWN_SERVICES || !(await probe().catch(() => false))) {
    const [port] = await freePorts(1);
    server = `${address}:${port}`;
    stop = await start(String(port), probe);
  }
  const name = `millrace_${randomUUID().slice(0, 8)}`;
  await ask(server, `create database ${name} ${create}`);
  return {
    url: `${server}/${name}`,
    ask: (query) => ask(server, query),
    remove: () => ask(server, `drop database ${name} ${drop}`).finally(stop),
  };
}

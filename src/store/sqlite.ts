import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { messageOf, systemCode } from '../values/data-error.ts';
import type { Database, Transaction } from './database.ts';
import { StoreRefusal, unavailable } from './faults.ts';
import type { Tables } from './tables.ts';

const damage = /^SQLITE_(CORRUPT|NOTADB)/;
const outage = /^SQLITE_(FULL|IOERR|BUSY|LOCKED|NOMEM|READONLY|CANTOPEN|PERM|PROTOCOL)/;
const pagesReclaimedAtOnce = 512;

function explained(error: unknown, file: string): unknown {
  const code = String(systemCode(error));
  if (damage.test(code)) {
    return new StoreRefusal(`${file} is damaged (${messageOf(error)}); restore it from a backup, or move it away`);
  }
  return outage.test(code) ? unavailable(messageOf(error)) : error;
}

/** Node has no file locks, but SQLite holds one for an open transaction, and the system frees it with the process. */
function lockFolder(folder: string): Sqlite.Database {
  // The wait lets a server that was just killed finish dying.
  const lock = new Sqlite(join(folder, 'server.lock'), { timeout: 500 });
  try {
    lock.pragma('journal_mode = MEMORY');
    return lock.exec('begin exclusive');
  } catch (error) {
    lock.close();
    if (systemCode(error) !== 'SQLITE_BUSY') throw error;
    throw new StoreRefusal(`another server is using the store in ${folder}; stop it, or give this one its own "store"`);
  }
}

function configure(connection: Sqlite.Database): void {
  // This takes hold only before the first page is written, and turning WAL on writes it.
  if (connection.pragma('page_count', { simple: true }) === 0) connection.pragma('auto_vacuum = INCREMENTAL');
  connection.pragma('journal_mode = WAL');
  connection.pragma('synchronous = FULL');
  connection.pragma(`journal_size_limit = ${16 * 1024 * 1024}`);
  // Sorting a page of the history must work on a full disk.
  connection.pragma('temp_store = MEMORY');
}

function databaseOver(connection: Sqlite.Database, lock: Sqlite.Database | undefined): Database {
  const prepared = new Map<string, Sqlite.Statement>();

  function run(sql: string, parameters: readonly unknown[] = []): unknown[] {
    let statement = prepared.get(sql);
    if (!statement) {
      statement = connection.prepare(sql);
      prepared.set(sql, statement);
    }
    if (statement.reader) return statement.all(...parameters);
    statement.run(...parameters);
    return [];
  }

  const tx: Transaction = {
    db: new Kysely<Tables>({ dialect: new SqliteDialect({ database: connection }) }),
    run: async (sql, parameters) => run(sql, parameters),
  };

  return {
    types: { id: 'integer', bytes: 'blob' },

    async transaction(kind, work) {
      try {
        // A writer that began as a reader fails at once, without waiting, if another process has written since.
        run(kind === 'write' ? 'begin immediate' : 'begin');
        const result = await work(tx);
        run('commit');
        return result;
      } catch (error) {
        // On a full disk, SQLite may have rolled back by itself.
        if (connection.inTransaction) run('rollback');
        throw explained(error, connection.name);
      }
    },

    async reclaim() {
      const freePages = () => Number(connection.pragma('freelist_count', { simple: true }));
      try {
        const before = freePages();
        if (before > 0) connection.exec(`pragma incremental_vacuum(${pagesReclaimedAtOnce})`);
        if (freePages() < before) return true;
        connection.pragma('wal_checkpoint(TRUNCATE)');
        return false;
      } catch (error) {
        throw explained(error, connection.name);
      }
    },

    async close() {
      connection.close();
      lock?.close();
    },
  };
}

export function openSqlite(folder: string, exclusive: boolean): Database {
  const file = join(folder, 'store.db');
  let lock: Sqlite.Database | undefined;
  let connection: Sqlite.Database | undefined;
  try {
    if (exclusive) lock = lockFolder(folder);
    connection = new Sqlite(file);
    configure(connection);
    return databaseOver(connection, lock);
  } catch (error) {
    connection?.close();
    lock?.close();
    throw explained(error, file);
  }
}

import type { Socket } from 'node:net';
import mysql, { type ConnectionOptions, type FieldPacket, type Query } from 'mysql2';
import { type DataError, invalid, messageOf } from '../../../values/data-error.ts';
import type { ConnectionContext } from '../../connection.ts';
import { nameOf, unreachable } from '../../waiting.ts';
import { type Column, columnsOf, rowOf } from '../cells.ts';
import type { Bound, Page, SqlLine } from '../database.ts';
import { type Fault, faultOf, sqlFault } from '../faults.ts';
import { type ServerOptions, urlWithPassword } from '../options.ts';
import { Pages } from '../pages.ts';
import { joinInserts } from './inserts.ts';
import { withTls } from './tls.ts';
import { asDatetime, parameterOf, readerOf } from './types.ts';

/** Matched against the error's number and its SQLSTATE, as in `1062 23000`. */
const codes: [RegExp, Fault][] = [
  [/^(?:1062|1586) /, 'duplicate'],
  [/^(?:1216|1217|1451|1452) /, 'reference'],
  [/^(?:1048|1364) /, 'missing'],
  [/^(?:3819|4025|1644) /, 'rule'],
  [/^(?:1265|1366|3140) | 22/, 'misfit'],
  [/^1213 /, 'contention'],
  [/^(?:1205|1969|3024) /, 'locked'],
  [/^(?:1044|1045|1698) /, 'credentials'],
  [/^(?:1046|1049) /, 'absent'],
  [/^(?:1114|1317|1927) | 08/, 'down'],
  [/^(?:1142|1143|1227|1290|1792) /, 'denied'],
];

const WRONG_TIME = 1292;
const KILL_WAIT = 2000;

export class MysqlLine implements SqlLine {
  isAlive = true;
  readonly #settings: ConnectionOptions;
  readonly #connection: mysql.Connection;
  readonly #context: ConnectionContext;
  #pages: Pages;
  #lastError: unknown;

  constructor(options: ServerOptions, context: ConnectionContext) {
    this.#context = context;
    const url = urlWithPassword(options);
    const settings: ConnectionOptions = {
      supportBigNumbers: true,
      bigNumberStrings: true,
      dateStrings: true,
      jsonStrings: true,
      rowsAsArray: true,
      // The server has room for about 16,000, for all its clients together.
      maxPreparedStatements: 100,
      flags: ['-LOCAL_FILES'],
    };
    try {
      this.#settings = { ...withTls(url), ...settings };
      this.#connection = mysql.createConnection(this.#settings);
    } catch {
      throw invalid(`the URL of ${nameOf(context.name)} is not valid, or names a certificate that cannot be read`);
    }
    this.#pages = new Pages(this.#connection);
    this.#connection.on('error', (error) => {
      this.isAlive = false;
      this.#pages.end({ error: this.#fault(error) });
    });
  }

  /** A slow reader of a large result must not look dead to the server, which gives it a minute by default. */
  connect(): Promise<void> {
    return this.command("set time_zone = '+00:00', net_write_timeout = 86400");
  }

  async command(text: string): Promise<void> {
    await this.#follow(() => this.#connection.query(text));
  }

  /** A time column refuses the `Z` of ISO 8601 and a text column must keep it. Only trying tells them apart. */
  async query({ text, values }: Bound): Promise<Page> {
    // The driver's types do not list its own typed parameters under `values`.
    const execute = (given: typeof values) =>
      this.#follow(() => this.#connection.execute(text, given.map(parameterOf) as string[]));
    try {
      return await execute(values);
    } catch (error) {
      if (this.#lastError !== WRONG_TIME || values.every((value) => asDatetime(value) === value)) throw error;
      return execute(values.map(asDatetime));
    }
  }

  more(): Promise<Page> {
    return this.#pages.next();
  }

  async write(statements: readonly Bound[]): Promise<void> {
    for (const statement of joinInserts(statements)) await this.query(statement);
  }

  async close(): Promise<void> {
    const { threadId } = this.#connection;
    const isWorking = this.isAlive && !this.#pages.isOver && threadId;
    this.isAlive = false;
    if (!isWorking) this.#connection.end(() => {});
    hangUp(this.#connection);
    this.#pages.end({ error: unreachable(nameOf(this.#context.name), undefined) });
    if (!isWorking) return;
    // A closed socket does not stop a query.
    const killer = mysql.createConnection({ ...this.#settings, connectTimeout: KILL_WAIT }).on('error', () => {});
    await new Promise((resolve) => killer.query({ sql: `kill ${threadId}`, timeout: KILL_WAIT }, resolve));
    hangUp(killer);
  }

  async #follow(start: () => Query): Promise<Page> {
    if (!this.isAlive) throw unreachable(nameOf(this.#context.name), undefined);
    const pages = new Pages(this.#connection);
    const { nesting } = this.#context.limits;
    let columns: Column<unknown>[] | undefined;
    this.#pages = pages;
    start()
      .on('fields', (fields: unknown) => {
        if (!Array.isArray(fields)) return;
        columns = columnsOf(fields, (field: FieldPacket) => readerOf(field, nesting));
      })
      .on('result', (cells: unknown) => Array.isArray(cells) && pages.add(rowOf(columns ?? [], cells)))
      .on('error', (error) => pages.end({ error: this.#fault(error) }))
      .on('end', () => pages.end({ hasResults: columns !== undefined }));
    return pages.next();
  }

  #fault(error: Error & { errno?: number; sqlState?: string; fatal?: boolean }): DataError {
    const { errno = 0, sqlState = '', fatal } = error;
    this.#lastError = errno;
    if (fatal) this.isAlive = false;
    if (errno <= 0) return unreachable(nameOf(this.#context.name), error);
    const fault = faultOf(`${errno} ${sqlState}`, codes);
    const message = messageOf(error);
    // This class is about the text of the query, which holds no data.
    if (sqlState.startsWith('42') && fault !== 'credentials') return sqlFault(fault, message);
    const column = /^(?:Column|Field) '(\w+)'|for column \S*?(\w+)['`] at row \d+$/.exec(message);
    return sqlFault(fault, [column?.[1] ?? column?.[2] ?? [], `error ${errno}`].flat().join(', '));
  }
}

/** The driver only half closes its socket, which stays open for as long as the server has rows to send. */
function hangUp(connection: mysql.Connection): void {
  const socket: Socket | undefined = Reflect.get(connection, 'stream');
  connection.destroy();
  socket?.destroy();
}

import { once } from 'node:events';
import { connect } from 'node:net';
import pg from 'pg';
import { type DataError, invalid } from '../../../values/data-error.ts';
import type { ConnectionContext } from '../../connection.ts';
import { nameOf, unreachable } from '../../waiting.ts';
import { type Column, columnsOf, rowOf } from '../cells.ts';
import type { Bound, Page, SqlLine } from '../database.ts';
import { type Fault, faultOf, sqlFault } from '../faults.ts';
import { type ServerOptions, urlWithPassword, verifying } from '../options.ts';
import { Pages } from '../pages.ts';
import { readerOf, textOf } from './types.ts';

const states: [RegExp, Fault][] = [
  [/^(?:23505|23P01)/, 'duplicate'],
  [/^(?:23503|23001)/, 'reference'],
  [/^23502/, 'missing'],
  [/^(?:23|P0)/, 'rule'],
  [/^22/, 'misfit'],
  [/^40/, 'contention'],
  [/^(?:55P03|57014)/, 'locked'],
  [/^28/, 'credentials'],
  [/^3D/, 'absent'],
  [/^(?:08(?!P01)|53|57|58)/, 'down'],
  [/^(?:42501|25006)/, 'denied'],
];

const CANCEL_REQUEST = 80_877_102;
const CANCEL_WAIT = 2000;
const MOST_VALUES = 65_535;

export class PostgresLine implements SqlLine {
  isAlive = true;
  readonly #client: pg.Client;
  readonly #context: ConnectionContext;
  #pages: Pages;
  #isUsed = false;

  constructor(options: ServerOptions, context: ConnectionContext) {
    this.#context = context;
    const connectionString = verifying(urlWithPassword(options));
    try {
      this.#client = new pg.Client({ connectionString, keepAlive: true, fallback_application_name: 'millrace' });
    } catch {
      throw invalid(`the URL of ${nameOf(context.name)} is not valid, or names a certificate that cannot be read`);
    }
    this.#pages = new Pages(this.#client.connection.stream);
    this.#client.on('error', () => {
      this.isAlive = false;
    });
  }

  async connect(): Promise<void> {
    await this.#client.connect().catch((error) => Promise.reject(this.#fault(error)));
    await this.command("set time zone 'UTC'; set datestyle = iso; set bytea_output = hex");
  }

  async command(text: string): Promise<void> {
    await this.#submit((connection) => connection.query(text));
  }

  query(statement: Bound): Promise<Page> {
    return this.#execute([statement], true);
  }

  more(): Promise<Page> {
    return this.#pages.next();
  }

  async write(statements: readonly Bound[]): Promise<void> {
    await this.#execute(statements, false);
  }

  async close(): Promise<void> {
    const isWorking = this.#isUsed && !this.#pages.isOver;
    this.isAlive = false;
    // `end` says goodbye if it can, but would wait for ever for a server that does not answer.
    this.#client.end().catch(() => {});
    this.#client.connection.stream.destroy();
    if (isWorking) await this.#cancel().catch(() => {});
  }

  /** All the statements leave in one write, so a batch costs one round trip. */
  async #execute(statements: readonly Bound[], describe: boolean): Promise<Page> {
    if (statements.some(({ values }) => values.length > MOST_VALUES)) throw invalid('the query has too many values');
    return this.#submit((connection) => {
      let parsed: string | undefined;
      connection.stream.cork();
      for (const { text, values } of statements) {
        if (text !== parsed) connection.parse({ text, name: '', types: [] }, true);
        parsed = text;
        connection.bind({ values: values.map(textOf) }, true);
        if (describe) connection.describe({ type: 'P' }, true);
        connection.execute({}, true);
      }
      connection.sync();
      connection.stream.uncork();
    });
  }

  /** The driver hands each message of the server to the "submittable" that is at work. */
  #submit(submit: (connection: pg.Connection) => void): Promise<Page> {
    const pages = new Pages(this.#client.connection.stream);
    const { nesting } = this.#context.limits;
    let columns: Column<string>[] | undefined;
    const ignore = () => {};
    this.#pages = pages;
    this.#isUsed = true;
    this.#client.query({
      submit,
      handleRowDescription({ fields }: { fields: pg.FieldDef[] }) {
        columns = columnsOf(fields, ({ dataTypeID }) => readerOf(dataTypeID, nesting));
      },
      handleDataRow: ({ fields }: { fields: (string | null)[] }) => pages.add(rowOf(columns ?? [], fields)),
      handleError: (error: unknown) => pages.end({ error: this.#fault(error) }),
      handleReadyForQuery: () => pages.end({ hasResults: columns !== undefined }),
      handleCommandComplete: ignore,
      handleEmptyQuery: ignore,
      handleCopyData: ignore,
      handleCopyInResponse: () => this.#client.connection.stream.destroy(),
    });
    return pages.next();
  }

  /** A closed socket does not stop a query. That takes a request on a socket of its own. */
  async #cancel(): Promise<void> {
    const { host, port } = this.#client;
    const request = Buffer.alloc(16);
    const words = [16, CANCEL_REQUEST, Reflect.get(this.#client, 'processID'), Reflect.get(this.#client, 'secretKey')];
    for (const [index, word] of words.entries()) request.writeInt32BE(word, 4 * index);
    const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
    socket.setTimeout(CANCEL_WAIT, () => socket.destroy()).end(request);
    await once(socket.resume(), 'close');
  }

  #fault(error: unknown): DataError {
    if (!(error instanceof pg.DatabaseError)) {
      this.isAlive = false;
      const needsPassword = error instanceof Error && error.message.startsWith('SASL');
      return needsPassword ? sqlFault('credentials', 'SASL') : unreachable(nameOf(this.#context.name), error);
    }
    const { code = '', column, constraint, severity, message } = error;
    if (severity === 'FATAL') this.isAlive = false;
    // These classes are about the text of the query, which holds no data.
    const detail = /^(?:42|0A|25)/.test(code)
      ? message
      : [column ?? constraint ?? [], `SQLSTATE ${code}`].flat().join(', ');
    return sqlFault(faultOf(code, states), detail);
  }
}

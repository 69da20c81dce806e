import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { reasonOf } from '../../../values/data-error.ts';
import { fromBigInt } from '../../../values/number.ts';
import type { Value } from '../../../values/value.ts';
import type { ConnectionContext } from '../../connection.ts';
import { base64, type Column, columnsOf, finiteNumber, jsonOrText, rowOf, utcTime } from '../cells.ts';
import { type Bound, PAGE, type Page, type SqlLine } from '../database.ts';
import { type Fault, faultOf, sqlFault } from '../faults.ts';
import { type Call, type Cell, type Reply, type Request, serveSqlite } from './process.ts';

const codes: [RegExp, Fault][] = [
  [/CONSTRAINT_(?:UNIQUE|PRIMARYKEY|ROWID)/, 'duplicate'],
  [/CONSTRAINT_FOREIGNKEY/, 'reference'],
  [/CONSTRAINT_NOTNULL/, 'missing'],
  [/CONSTRAINT_DATATYPE|MISMATCH|TOOBIG/, 'misfit'],
  [/CONSTRAINT/, 'rule'],
  [/BUSY|LOCKED/, 'locked'],
  [/CANTOPEN|NOTADB/, 'absent'],
  [/FULL|IOERR|CORRUPT|NOMEM/, 'down'],
  [/READONLY/, 'denied'],
];

type File = ReturnType<ConnectionContext['locate']>;
type Prepare = (run: (script: string) => Promise<void>) => Promise<void>;

/** SQLite in a child process. A thread would also keep the event loop free, but nothing can stop one in mid-query. */
export class SqliteLine implements SqlLine {
  isAlive = true;
  readonly #file: File;
  readonly #prepare: Prepare;
  readonly #limits: ConnectionContext['limits'];
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #columns: Column<NonNullable<Cell>>[] = [];
  #onReply: ((reply: Reply | undefined) => void) | undefined;

  constructor(file: File, prepare: Prepare, { limits }: ConnectionContext) {
    this.#file = file;
    this.#prepare = prepare;
    this.#limits = limits;
    const driver = createRequire(import.meta.url).resolve('better-sqlite3');
    const program = `(${serveSqlite})(require(${JSON.stringify(driver)}), ${PAGE})`;
    this.#child = spawn(process.execPath, ['--max-semi-space-size=2', '--eval', program], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      env: { ...process.env, NODE_OPTIONS: '', TZ: 'UTC' },
    });
    this.#child.on('message', (reply: Reply) => this.#onReply?.(reply));
    this.#ended = new Promise((resolve) => this.#child.on('exit', resolve).on('error', resolve)).then(() => {
      this.isAlive = false;
      this.#onReply?.(undefined);
    });
  }

  async connect(): Promise<void> {
    const { location, isReadOnly } = this.#file;
    const isNew = !isReadOnly && makeRoom(location);
    await this.#ask({ open: location, readonly: isReadOnly, timeout: this.#limits.idleUpstream });
    await this.#prepare(async (script) => {
      // With a write-ahead log, readers and a writer do not wait for one another. Someone else's file keeps its mode.
      // Another process may be making the same change, and SQLite does not wait for that.
      if (isNew) await this.command('pragma journal_mode = wal').catch(() => {});
      await this.command(script);
    });
  }

  async command(text: string): Promise<void> {
    await this.#ask({ command: text });
  }

  async query(statement: Bound): Promise<Page> {
    const reply = await this.#ask({ query: callOf(statement) });
    this.#columns = columnsOf(reply.columns ?? [], ({ type }) => readerOf(type ?? '', this.#limits.nesting));
    return this.#page(reply);
  }

  async more(): Promise<Page> {
    return this.#page(await this.#ask({ more: true }));
  }

  async write(statements: readonly Bound[]): Promise<void> {
    await this.#ask({ write: statements.map(callOf) });
  }

  close(): Promise<void> {
    this.isAlive = false;
    if (this.#onReply) this.#child.kill('SIGKILL');
    else if (this.#child.connected) this.#child.disconnect();
    return this.#ended;
  }

  #page({ rows, hasMore }: Reply): Page {
    return { rows: rows?.map((cells) => rowOf(this.#columns, cells)), isLast: !hasMore };
  }

  async #ask(request: Request): Promise<Reply> {
    const reply = await new Promise<Reply | undefined>((resolve) => {
      if (!this.isAlive) return resolve(undefined);
      this.#onReply = resolve;
      this.#child.send(request, () => {});
    });
    this.#onReply = undefined;
    if (!reply) throw sqlFault('down', 'its process ended');
    if (!reply.error) return reply;
    // SQLite's messages name tables and columns. Only those about a JSON path or a text search quote a value.
    const detail = reply.error.message.replace(/^(.*(?:JSON path|fts5)).*/s, '$1');
    throw sqlFault(faultOf(reply.error.code, codes), detail);
  }
}

/** Makes the file's folder, and says whether the file is yet to be made. */
function makeRoom(location: string): boolean {
  try {
    mkdirSync(dirname(location), { recursive: true });
    return !statSync(location, { throwIfNoEntry: false })?.size;
  } catch (error) {
    throw sqlFault('absent', reasonOf(error));
  }
}

function callOf({ text, values }: Bound): Call {
  return { text, values: values.map(cellOf) };
}

/** The driver binds every `number` as a real, which a text column would store as `1.0`. */
function cellOf(value: Value): Cell {
  if (typeof value === 'boolean') return BigInt(value);
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return value;
  return value === null ? null : String(value);
}

/** SQLite has no booleans, times or JSON, but a column's declared type says what was meant. */
function readerOf(type: string, nesting: number): (cell: NonNullable<Cell>) => Value {
  const [isBoolean, isTime, isJson] = [/^bool/i, /^(?:datetime|timestamp)/i, /^json/i].map((name) => name.test(type));
  return (cell) => {
    if (typeof cell === 'string') return isTime ? utcTime(cell) : isJson ? jsonOrText(cell, nesting) : cell;
    if (typeof cell === 'bigint') return isBoolean ? cell !== 0n : fromBigInt(cell);
    return typeof cell === 'number' ? finiteNumber(cell) : base64(cell);
  };
}

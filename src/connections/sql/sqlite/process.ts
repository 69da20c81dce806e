import type Sqlite from 'better-sqlite3';

export type Cell = string | number | bigint | Uint8Array | null;
export type Call = { text: string; values: Cell[] };

export type Request =
  | { open: string; readonly: boolean; timeout: number }
  | { command: string }
  | { query: Call }
  | { more: true }
  | { write: Call[] };

export interface Reply {
  columns?: { name: string; type: string | null }[];
  rows?: Cell[][];
  hasMore?: boolean;
  error?: { code: string; message: string };
}

/** The whole program of a child process. It gets there as text, so it may use nothing from outside itself. */
export function serveSqlite(Driver: typeof Sqlite, pageSize: number): void {
  const KEPT = 100;
  const statements = new Map<string, Sqlite.Statement<Cell[], Cell[]>>();
  let database: Sqlite.Database;
  let cursor: Iterator<Cell[]>;

  function prepare(text: string) {
    if (statements.size > KEPT) statements.clear();
    const statement = statements.get(text) ?? database.prepare<Cell[], Cell[]>(text);
    statements.set(text, statement);
    return statement;
  }

  function page(): Reply {
    const rows: Cell[][] = [];
    while (rows.length < pageSize) {
      const { done, value } = cursor.next();
      if (done) return { rows };
      rows.push(value);
    }
    return { rows, hasMore: true };
  }

  function query({ text, values }: Call): Reply {
    const statement = prepare(text);
    if (!statement.reader) {
      statement.run(...values);
      return {};
    }
    statement.raw(true);
    // A write commits as it ends, and only `all` reports a commit that fails.
    if (statement.readonly) cursor = statement.iterate(...values);
    else cursor = statement.all(...values).values();
    const first = page();
    // After the first step, since that is when a statement notices a changed table.
    return { ...first, columns: statement.columns().map(({ name, type }) => ({ name, type })) };
  }

  function answer(request: Request): Reply {
    if ('query' in request) return query(request.query);
    if ('more' in request) return page();
    if ('write' in request) for (const { text, values } of request.write) prepare(text).run(...values);
    else if ('command' in request) database.exec(request.command);
    else {
      database = new Driver(request.open, { readonly: request.readonly, timeout: request.timeout });
      database.defaultSafeIntegers(true).pragma('synchronous = full');
    }
    return {};
  }

  process.on('message', (request: Request) => {
    let reply: Reply;
    try {
      reply = answer(request);
    } catch (error) {
      const { code = '', message } = Object(error);
      reply = { error: { code, message } };
    }
    process.send?.(reply, () => {});
  });
  // A signal to the whole process group must leave the server time to finish its runs.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  process.on('disconnect', () => {
    // Closing folds the log into the file, so that a copy of the file alone is whole.
    cursor?.return?.();
    database?.close();
    process.exit();
  });
}

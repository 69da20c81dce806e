import type { ColumnDataType, Compilable, CompiledQuery, Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/** One transaction. Every query of the store is a function over one of these, whatever the database. */
export interface Transaction {
  readonly db: Kysely<Tables>;
  /** Goes straight to the driver, since a hot statement takes less time than kysely's way there. */
  run(sql: string, parameters: readonly unknown[]): Promise<unknown[]>;
}

/** What differs between databases. It rejects with `unavailable` for a fault of the disk or the connection. */
export interface Database {
  /** The types for a 64-bit primary key, and for bytes. */
  readonly types: { id: ColumnDataType; bytes: ColumnDataType };
  /** One transaction runs at a time. A `write` is on disk when it resolves; a `read` sees one moment. */
  transaction<Result>(kind: 'read' | 'write', work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  /** Gives some free space back to the disk. Resolves with whether there is more. */
  reclaim(): Promise<boolean>;
  close(): Promise<void>;
}

class Slot<Input> {
  readonly name: keyof Input;

  constructor(name: keyof Input) {
    this.name = name;
  }
}

/**
 * A query that is compiled once in a thread, which has only one database. `build` is given stand-ins for the input's
 * fields: it may place them in the query, but not look at them.
 */
export function statement<Input extends object>() {
  return <Row>(build: (db: Kysely<Tables>, input: Input) => Compilable<Row>) => {
    // The proxy answers for every field of an Input.
    const standIns = new Proxy({} as Input, { get: (_, name) => new Slot<Input>(name as keyof Input) });
    let compiled: CompiledQuery<Row> | undefined;
    return (tx: Transaction, input: Input): Promise<Row[]> => {
      compiled ??= build(tx.db, standIns).compile();
      const parameters = compiled.parameters.map((value) =>
        value instanceof Slot ? input[(value as Slot<Input>).name] : value,
      );
      // Kysely has worked out the type of the rows that this text selects.
      return tx.run(compiled.sql, parameters) as Promise<Row[]>;
    };
  };
}

export function pick<Source, Key extends keyof Source>(source: Source, keys: readonly Key[]): Pick<Source, Key> {
  // `fromEntries` forgets which keys it was given.
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<Source, Key>;
}

import type { Row, Value } from '../../values/value.ts';
import type { ConnectionContext } from '../connection.ts';
import { type Line, Pool } from '../pool.ts';

export const dialects = ['postgres', 'mysql', 'sqlite'] as const;
export type Dialect = (typeof dialects)[number];

/** The most rows that a line reads ahead of its user, give or take one packet. */
export const PAGE = 1000;

/** A statement in the database's own notation, with a value for each of its places. */
export interface Bound {
  text: string;
  values: Value[];
}

export interface Page {
  /** `undefined` for a statement that has no results, as opposed to a query that found nothing. */
  rows: Row[] | undefined;
  isLast: boolean;
}

export interface SqlLine extends Line {
  /** Starts a statement. Until its last page has been taken with `more`, the line does nothing else. */
  query(statement: Bound): Promise<Page>;
  more(): Promise<Page>;
  /** Runs statements without results in as few round trips as it can, and stops at the first that fails. */
  write(statements: readonly Bound[]): Promise<void>;
  /** Runs text that has no values and no results, such as `commit`. */
  command(text: string): Promise<void>;
}

export class Database extends Pool<SqlLine> {
  readonly dialect: Dialect;
  readonly name: string;
  /** The command that starts a transaction. SQLite takes its lock at once, since it cannot wait for it later. */
  readonly begin: string;

  constructor(dialect: Dialect, make: () => Promise<SqlLine>, size: number, context: ConnectionContext) {
    super(make, size, context);
    this.dialect = dialect;
    this.name = context.name;
    this.begin = dialect === 'sqlite' ? 'begin immediate' : 'begin';
  }
}

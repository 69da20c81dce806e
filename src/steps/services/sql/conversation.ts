import type { Bound, Database } from '../../../connections/sql/database.ts';
import { mysql } from '../../../connections/sql/mysql/mysql.ts';
import { postgres } from '../../../connections/sql/postgres/postgres.ts';
import { sqlite } from '../../../connections/sql/sqlite/sqlite.ts';
import type { Run } from '../../../pipeline/run.ts';
import { outermost } from '../connection-option.ts';
import type { Result } from '../results.ts';
import { OpenQuery } from './open-query.ts';
import { Transaction } from './transaction.ts';
import { loneStatement, transactionOn, type Unit } from './unit.ts';

export const databaseKinds = [postgres, mysql, sqlite];

const conversations = new WeakMap<Run, Conversation>();

export function conversationOf(run: Run): Conversation {
  const root = outermost(run);
  const conversation = conversations.get(root) ?? new Conversation(root);
  conversations.set(root, conversation);
  return conversation;
}

/**
 * All that a run and the runs it calls say to databases, one thing at a time. It holds at most one line to each, and
 * never waits for a line while a query of its own holds another. So no load can deadlock a pool.
 */
class Conversation {
  readonly #root: Run;
  readonly #open = new Set<OpenQuery>();
  readonly #transactions = new Map<Database, Transaction>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(root: Run) {
    this.#root = root;
  }

  /** `changes` says that the statement must run to its end, even if nobody reads its results. */
  async *query(run: Run, database: Database, statement: Bound, changes: boolean): AsyncGenerator<Result> {
    const { signal } = run.deadline;
    const { query, first } = await this.#inTurn(async () => {
      const query = new OpenQuery(database, await this.#unit(run, database, loneStatement), signal);
      const first = await query.fetch((line) => line.query(statement));
      if (query.holdsLine) this.#open.add(query);
      // A statement commits only at its end, and its rows must not go on before that.
      if (changes) await query.setAside();
      return { query, first };
    });
    try {
      for (let page = first; page.rows; page = await this.#inTurn(() => query.next())) {
        yield { rows: page.rows };
        if (page.isLast) return;
      }
    } finally {
      query.leave();
      // A transaction needs its line again, so there the rest is skipped when the next statement comes.
      if (!this.#transactions.has(database)) query.cut();
      if (!query.holdsLine) this.#open.delete(query);
    }
  }

  /** All the statements take effect, or none. */
  write(run: Run, database: Database, statements: readonly Bound[]): Promise<void> {
    const { signal } = run.deadline;
    return this.#inTurn(async () => {
      const unit = await this.#unit(run, database, statements.length > 1 ? transactionOn : loneStatement);
      try {
        await unit.lease.use((line) => line.write(statements), signal);
        await unit.keep();
      } catch (error) {
        await unit.undo();
        throw error;
      }
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  /** `alone` makes the unit if there is no transaction to join. */
  async #unit(run: Run, database: Database, alone: typeof loneStatement): Promise<Unit> {
    let transaction = this.#transactions.get(database);
    await this.#setAside((query) => query.database === database || (!transaction && database.isBusy));
    if (!transaction && isInTransaction(run, database.name)) transaction = await this.#begin(database);
    return transaction ? transaction.enter(run) : alone(database, run.deadline.signal);
  }

  async #setAside(isInTheWay: (query: OpenQuery) => boolean): Promise<void> {
    for (const query of this.#open) if (isInTheWay(query) && this.#open.delete(query)) await query.setAside();
  }

  async #begin(database: Database): Promise<Transaction> {
    const transaction = new Transaction(await transactionOn(database, this.#root.deadline.signal));
    const isOnIt = (query: OpenQuery) => query.database === database;
    this.#transactions.set(database, transaction);
    this.#root.stage(`transaction ${database.name}`, {
      commit: () => this.#inTurn(() => this.#setAside(isOnIt).then(() => transaction.commit())),
      discard: () =>
        this.#inTurn(() => {
          for (const query of this.#open) if (isOnIt(query)) query.cut();
          return transaction.rollBack();
        }),
    });
    return transaction;
  }
}

function isInTransaction({ request }: Run, name: string): boolean {
  return (
    request.workspace.transaction === name || (request.parent !== undefined && isInTransaction(request.parent, name))
  );
}

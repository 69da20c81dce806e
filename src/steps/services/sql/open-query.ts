import type { Database, Page, SqlLine } from '../../../connections/sql/database.ts';
import { Spool } from '../../../pipeline/spool.ts';
import type { Row } from '../../../values/value.ts';
import type { Unit } from './unit.ts';

/** A query with rows still to come. It holds its line until they have been read, or set aside on disk. */
export class OpenQuery {
  readonly database: Database;
  readonly #signal: AbortSignal;
  #unit: Unit | undefined;
  #spool: Spool | undefined;
  #aside: AsyncIterator<Row[]> | undefined;
  #failure: { error: unknown } | undefined;
  #isWanted = true;

  constructor(database: Database, unit: Unit, signal: AbortSignal) {
    this.database = database;
    this.#unit = unit;
    this.#signal = signal;
  }

  get holdsLine(): boolean {
    return this.#unit !== undefined;
  }

  /** Takes one page from the line, which is given back with the last. */
  async fetch(take: (line: SqlLine) => Promise<Page>): Promise<Page> {
    const unit = this.#unit;
    if (!unit) return { rows: [], isLast: true };
    try {
      const page = await unit.lease.use(take, this.#signal);
      if (page.isLast) await unit.keep();
      if (page.isLast) this.#unit = undefined;
      return page;
    } catch (error) {
      this.#unit = undefined;
      // An abort may have left the line in mid-query.
      if (this.#signal.aborted) unit.lease.destroy();
      await unit.undo();
      throw error;
    }
  }

  async next(): Promise<Page> {
    if (this.#unit) return this.fetch((line) => line.more());
    const { done, value } = (await this.#aside?.next()) ?? { done: true };
    if (done && this.#failure) throw this.#failure.error;
    return done ? { rows: [], isLast: true } : { rows: value, isLast: false };
  }

  /** Frees the line for other work. A failure waits for the reader, whose record it belongs to. */
  async setAside(): Promise<void> {
    try {
      if (this.#unit && this.#isWanted) this.#spool = await Spool.open();
      while (this.#unit) {
        const { rows = [] } = await this.fetch((line) => line.more());
        await this.#spool?.add(rows);
      }
    } catch (error) {
      this.#failure = { error };
      this.cut();
    }
    this.#aside ??= this.#spool?.batches()[Symbol.asyncIterator]();
  }

  /** Says that nobody reads on. */
  leave(): void {
    this.#isWanted = false;
    this.#spool?.close();
  }

  /** Stops the query, at the cost of its line and of any transaction on it. */
  cut(): void {
    this.#unit?.lease.destroy();
    this.#unit = undefined;
  }
}

import type { Row } from '../../values/value.ts';
import { PAGE, type Page } from './database.ts';

interface Tap {
  pause(): unknown;
  resume(): unknown;
}

/** Turns the rows that a driver pushes into pages. While a page waits, the socket is not read, so the server waits too. */
export class Pages {
  readonly #tap: Tap;
  #rows: Row[] = [];
  #end: { hasResults: boolean } | { error: unknown } | undefined;
  #wake: (() => void) | undefined;
  #isPaused = false;

  constructor(tap: Tap) {
    this.#tap = tap;
  }

  get isOver(): boolean {
    return this.#end !== undefined;
  }

  add(row: Row): void {
    if (this.#rows.push(row) < PAGE || this.#isPaused) return;
    this.#isPaused = true;
    this.#tap.pause();
    this.#wake?.();
  }

  /** Only the first end counts. */
  end(end: { hasResults: boolean } | { error: unknown }): void {
    this.#end ??= end;
    this.#resume();
    this.#wake?.();
  }

  async next(): Promise<Page> {
    if (this.#rows.length < PAGE) this.#resume();
    if (!this.#end && this.#rows.length < PAGE) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    const [rows, end] = [this.#rows, this.#end];
    this.#rows = [];
    if (end && 'error' in end) throw end.error;
    return { rows: end?.hasResults === false ? undefined : rows, isLast: end !== undefined };
  }

  #resume(): void {
    if (!this.#isPaused) return;
    this.#isPaused = false;
    this.#tap.resume();
  }
}

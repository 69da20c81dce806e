import type { LogLine } from '../../store/store.ts';
import type { Finished, News } from '../protocol.ts';

/** News waits no longer than this for company, in milliseconds, even while jobs keep the event loop busy. */
const PATIENCE = 10;
const MOST_LINES = 1000;

/** Gathers log lines and reports, and sends a turn's worth as one message. */
export class Outbox {
  readonly #send: (news: News) => void;
  readonly #lines = new Map<number, LogLine[]>();
  #finished: Finished[] = [];
  #due: number | undefined;

  constructor(send: (news: News) => void) {
    this.#send = send;
  }

  log(id: number, line: LogLine): void {
    const lines = this.#lines.get(id) ?? [];
    this.#lines.set(id, lines);
    if (lines.push(line) >= MOST_LINES) this.flush();
    else this.#schedule();
  }

  /** The job's unsent lines go with its report. */
  finish(finished: Finished): void {
    finished.log = this.#lines.get(finished.id) ?? finished.log;
    this.#lines.delete(finished.id);
    this.#finished.push(finished);
    this.#schedule();
  }

  flush(): void {
    if (this.#lines.size === 0 && this.#finished.length === 0) return;
    const logs = Array.from(this.#lines, ([id, lines]) => ({ id, lines }));
    const finished = this.#finished;
    this.#lines.clear();
    this.#finished = [];
    this.#send({ type: 'news', logs, finished });
  }

  #schedule(): void {
    const now = performance.now();
    if (this.#due === undefined) {
      this.#due = now + PATIENCE;
      setImmediate(() => {
        this.#due = undefined;
        this.flush();
      });
    } else if (now > this.#due) {
      this.#due = now + PATIENCE;
      this.flush();
    }
  }
}

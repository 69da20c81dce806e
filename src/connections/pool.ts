import { DataError } from '../values/data-error.ts';
import { formatDuration } from '../values/units.ts';
import type { Connection, ConnectionContext } from './connection.ts';
import { nameOf, patiently, silence } from './waiting.ts';

/** One line to a server, which does one thing at a time. Its faults are `DataError`s. */
export interface Line {
  readonly isAlive: boolean;
  connect(): Promise<void>;
  /** Ends the line in any state, and stops what the server does for it. Never fails. */
  close(): Promise<void>;
}

const IDLE = 60_000;

/** The sole use of a line, until it is released. */
export interface Lease<L extends Line> {
  readonly isAlive: boolean;
  /** If the signal aborts or the server falls silent, the line is closed. */
  use<T>(work: (line: L) => Promise<T>, signal?: AbortSignal): Promise<T>;
  release(): void;
  /** For a line in a state that the next user must not meet. */
  destroy(): void;
}

/** Lines that are opened on demand and handed out in the order of asking. Unlike a driver's pool, its waits can be aborted. */
export class Pool<L extends Line> implements Connection {
  readonly #make: () => Promise<L>;
  readonly #who: string;
  readonly #timeout: number;
  readonly #idle: { line: L; timer: NodeJS.Timeout }[] = [];
  readonly #lines = new Set<L>();
  readonly #closing = new Set<Promise<void>>();
  readonly #waiting = new Set<() => void>();
  #free: number;
  #isClosed = false;

  constructor(make: () => Promise<L>, size: number, { name, limits }: ConnectionContext) {
    this.#make = make;
    this.#free = size;
    this.#who = nameOf(name);
    this.#timeout = limits.idleUpstream;
  }

  /** Whether `acquire` would have to wait for another user. */
  get isBusy(): boolean {
    return this.#free === 0;
  }

  async acquire(signal?: AbortSignal): Promise<Lease<L>> {
    signal?.throwIfAborted();
    if (this.isBusy) await this.#wait(signal);
    else this.#free--;
    const idle = this.#takeIdle();
    if (idle) return this.#lease(idle);
    let lease: Lease<L> | undefined;
    try {
      const line = await this.#make();
      this.#lines.add(line);
      lease = this.#lease(line);
      if (this.#isClosed) throw new DataError('unavailable', `${this.#who} has been closed`);
      await lease.use(() => line.connect(), signal);
      return lease;
    } catch (error) {
      if (lease) lease.destroy();
      else this.#vacate();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { timer } of this.#idle.splice(0)) clearTimeout(timer);
    for (const line of this.#lines) this.#drop(line);
    await Promise.all(this.#closing);
  }

  #wait(signal: AbortSignal | undefined): Promise<void> {
    let wake = () => {};
    const turn = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#waiting.add(wake);
    const waited = formatDuration(this.#timeout);
    return patiently(turn, {
      timeout: this.#timeout,
      signal,
      late: () =>
        new DataError('timeout', `${this.#who} was busy for ${waited} (limits.idleUpstream); raise its "pool"`),
      giveUp: () => this.#waiting.delete(wake) || this.#vacate(),
    });
  }

  #vacate(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next();
    else this.#free++;
  }

  #takeIdle(): L | undefined {
    for (let entry = this.#idle.pop(); entry; entry = this.#idle.pop()) {
      clearTimeout(entry.timer);
      if (entry.line.isAlive) return entry.line;
      this.#drop(entry.line);
    }
    return undefined;
  }

  #lease(line: L): Lease<L> {
    let isHeld = true;
    const end = (keep: boolean) => {
      if (!isHeld) return;
      isHeld = false;
      if (keep && line.isAlive && !this.#isClosed) this.#rest(line);
      else this.#drop(line);
      this.#vacate();
    };
    const late = () => silence(this.#who, this.#timeout);
    return {
      get isAlive() {
        return isHeld && line.isAlive;
      },
      use: async (work, signal) => {
        signal?.throwIfAborted();
        if (!isHeld) throw new DataError('unavailable', `${this.#who} was lost`);
        return patiently(work(line), { timeout: this.#timeout, signal, late, giveUp: () => end(false) });
      },
      release: () => end(true),
      destroy: () => end(false),
    };
  }

  #rest(line: L): void {
    const expire = () => {
      this.#idle.splice(this.#idle.indexOf(entry), 1);
      this.#drop(line);
    };
    const entry = { line, timer: setTimeout(expire, IDLE).unref() };
    this.#idle.push(entry);
  }

  #drop(line: L): void {
    if (!this.#lines.delete(line)) return;
    const closing = line.close();
    this.#closing.add(closing);
    void closing.then(() => this.#closing.delete(closing));
  }
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import { DataError } from '../values/data-error.ts';
import { formatDuration } from '../values/units.ts';
import { RunFailure } from './failure.ts';
import type { Flow } from './flow.ts';

/** How long a run keeps the event loop before other requests get a turn, in milliseconds. */
const SLICE = 4;
const UNCHECKED = 128;

/** Ends a run, and the runs that it calls, when its time is up or nobody waits for it. */
export class Deadline {
  readonly #timeout: number;
  readonly #onWork: (() => void) | undefined;
  #end: number;
  #sliceEnd: number;
  #unchecked = 0;
  #isReleased = false;
  #stopped: RunFailure | undefined;
  #controller: AbortController | undefined;
  #timer: NodeJS.Timeout | undefined;
  #onStop: ((failure: RunFailure) => void) | undefined;

  /** `onWork` is told each time the run has done some, so that an engine can charge it the CPU time. */
  constructor(timeout: number, onWork?: () => void) {
    this.#onWork = onWork;
    const now = performance.now();
    this.#timeout = timeout;
    this.#end = now + timeout;
    this.#sliceEnd = now + SLICE;
  }

  /** For calls to other systems. Most runs make none, so it is made on demand. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#stopped) this.#controller.abort(this.#stopped);
    return this.#controller.signal;
  }

  /** A checkpoint, once enough records have passed to be worth a look at the clock. */
  count(records: number): Flow {
    this.#unchecked += records;
    if (this.#unchecked < UNCHECKED && !this.#stopped) return;
    this.#unchecked = 0;
    return this.checkpoint();
  }

  /** Called between batches. Throws if the run must end, and waits if it has had its turn. */
  checkpoint(): Flow {
    this.#onWork?.();
    const now = performance.now();
    if (now > this.#end) this.#expire();
    if (this.#stopped) throw this.#stopped;
    if (now < this.#sliceEnd) return;
    return nextTurn().then(() => {
      this.#sliceEnd = performance.now() + SLICE;
      if (this.#stopped) throw this.#stopped;
    });
  }

  /** Starts the timer. A run that never waits needs none. */
  watch(onStop: (failure: RunFailure) => void): void {
    if (this.#isReleased) return;
    this.#onStop = onStop;
    this.#arm();
  }

  /** From here on the run cannot be stopped: it is committing, or over. */
  release(): void {
    clearTimeout(this.#timer);
    this.#isReleased = true;
    this.#onStop = undefined;
    if (this.#stopped) throw this.#stopped;
  }

  /** Waits without charging the run for it: a slow reader is not a slow run. */
  async excuse(waiting: Promise<unknown>): Promise<void> {
    const start = performance.now();
    clearTimeout(this.#timer);
    await waiting;
    this.#end += performance.now() - start;
    this.#arm();
  }

  stop(reason: DataError): void {
    if (this.#stopped) return;
    clearTimeout(this.#timer);
    this.#stopped = new RunFailure(reason);
    this.#controller?.abort(this.#stopped);
    this.#onStop?.(this.#stopped);
  }

  #arm(): void {
    clearTimeout(this.#timer);
    if (this.#onStop && !this.#stopped) this.#timer = setTimeout(() => this.#expire(), this.#end - performance.now());
  }

  #expire(): void {
    this.stop(
      new DataError('timeout', `the run passed its timeout of ${formatDuration(this.#timeout)}`, { status: 504 }),
    );
  }
}

/** 499 is the status that logs use for a request whose caller left. */
export function abandoned(): DataError {
  return new DataError('failed', 'the run was stopped, since nobody waits for its answer', { status: 499 });
}

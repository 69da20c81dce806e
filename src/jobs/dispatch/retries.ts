import type { Log } from '../../pipeline/services.ts';
import { isUnavailable } from '../../store/faults.ts';

const PAUSE = 250;

/** Repeats calls that the store could not serve, in the order in which they were first made, until it does. */
export class Retries {
  readonly #log: Log;
  #stalled: { order: number; call(): void }[] = [];
  #count = 0;
  #timer: NodeJS.Timeout | undefined;
  #hasComplained = false;
  #hasGivenUp = false;

  constructor(log: Log) {
    this.#log = log;
  }

  get isStalled(): boolean {
    return this.#stalled.length > 0;
  }

  persist<T>(work: () => Promise<T>): Promise<T> {
    const order = this.#count++;
    return new Promise((resolve, reject) => {
      const served = (value: T) => {
        if (!this.isStalled) this.#hasComplained = false;
        resolve(value);
      };
      const refused = (error: unknown) => {
        if (!isUnavailable(error) || this.#hasGivenUp) return reject(error);
        if (!this.#hasComplained) this.#log.write('error', `jobs wait for the store: ${error.message}`);
        this.#hasComplained = true;
        this.#stalled.push({ order, call });
        this.#timer ??= setTimeout(() => this.#retry(), PAUSE);
      };
      const call = () => void work().then(served, refused);
      if (this.isStalled) this.#stalled.push({ order, call });
      else call();
    });
  }

  /** Each call gets one more try, and then rejects. */
  giveUp(): void {
    this.#hasGivenUp = true;
    this.#retry();
  }

  #retry(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const { call } of this.#stalled.splice(0).sort((a, b) => a.order - b.order)) call();
  }
}

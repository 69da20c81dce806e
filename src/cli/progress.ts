import type { StepCounts } from '../pipeline/station.ts';

const INTERVAL = 250;
const CLEAR_LINE = '\r\x1b[K';

/** One line on a terminal with the records that have reached each step. Elsewhere it prints nothing. */
export class Progress {
  #timer: NodeJS.Timeout | undefined;
  #isShown = false;

  follow(counts: () => StepCounts[]): void {
    if (!process.stderr.isTTY) return;
    const started = performance.now();
    this.#timer = setInterval(() => {
      const steps = counts().flatMap(({ step, received }) =>
        received > 0 ? `${step} ${received.toLocaleString('en-US')}` : [],
      );
      const line = `${((performance.now() - started) / 1000).toFixed(1)}s  ${steps.join(' > ')}`;
      process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
      this.#isShown = true;
    }, INTERVAL).unref();
  }

  /** Makes room for other output. The line returns unless it is stopped. */
  clear(): void {
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
    this.#isShown = false;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.clear();
  }
}

import { setTimeout as sleep } from 'node:timers/promises';

/** The time as triggers see it. */
export interface Clock {
  now(): number;
  /** Resolves early if the signal aborts. */
  sleep(milliseconds: number, signal: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (milliseconds, signal) => sleep(milliseconds, undefined, { signal, ref: false }).catch(() => {}),
};

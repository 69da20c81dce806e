import type { RateLimiterMemory } from 'rate-limiter-flexible';

export interface Allowance {
  allowed: boolean;
  remaining: number;
  /** Whole seconds until the caller's period ends, at least 1. */
  retryAfter: number;
}

const SWEEP_EVERY = 60_000;

/** Counts each caller's requests. It outlives reloads, so an edit elsewhere gives nobody a fresh budget. */
export class RateLimits {
  readonly #limiters = new Map<string, { limiter: RateLimiterMemory; idleAt: number }>();
  #Limiter: typeof RateLimiterMemory | undefined;
  #sweepAt = 0;

  /** How many pairs of a scope and a limit are being counted. */
  get size(): number {
    return this.#limiters.size;
  }

  /** Counts one request. A period of `per` milliseconds starts with the caller's first. */
  async take(scope: string, { requests, per }: { requests: number; per: number }, caller: string): Promise<Allowance> {
    this.#Limiter ??= (await import('rate-limiter-flexible/lib/RateLimiterMemory.js')).default;
    const now = Date.now();
    if (now >= this.#sweepAt) this.#sweep(now);

    const key = `${requests}/${per} ${scope}`;
    let entry = this.#limiters.get(key);
    if (!entry) {
      entry = { limiter: new this.#Limiter({ points: requests, duration: per / 1000, keyPrefix: '' }), idleAt: 0 };
      this.#limiters.set(key, entry);
    }
    entry.idleAt = now + per;
    // `penalty` counts as `consume` does, but does not reject when over the limit.
    const { consumedPoints, remainingPoints, msBeforeNext } = await entry.limiter.penalty(caller);
    return {
      allowed: consumedPoints <= requests,
      remaining: remainingPoints,
      retryAfter: Math.max(1, Math.ceil(msBeforeNext / 1000)),
    };
  }

  /** A limiter forgets each caller by itself, so one that was idle for a whole period is empty. */
  #sweep(now: number): void {
    this.#sweepAt = now + SWEEP_EVERY;
    for (const [key, { idleAt }] of this.#limiters) if (idleAt < now) this.#limiters.delete(key);
  }
}

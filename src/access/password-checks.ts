import { LRUCache } from 'lru-cache';
import type { Credential } from './authorization.ts';
import { type PasswordHash, verifyPassword } from './credentials.ts';

// Half of Node's thread pool, which files, DNS and compression need too.
const AT_ONCE = 2;
export const MAX_PENDING = 128;

/** Runs scrypt a few at a time, and once for each pair of a credential and a hash. */
export class PasswordChecks {
  readonly #verdicts = new LRUCache<string, boolean>({ max: 10_000 });
  readonly #pending = new Map<string, Promise<void>>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  verdict(credential: Credential, hash: PasswordHash): boolean | undefined {
    return this.#verdicts.get(keyOf(credential, hash));
  }

  /**
   * Settles when there is a verdict, or when the check's turn came and it was no longer `wanted`.
   * Gives nothing if too many are waiting.
   */
  check(credential: Credential, hash: PasswordHash, wanted: () => boolean): Promise<void> | undefined {
    const key = keyOf(credential, hash);
    const shared = this.#pending.get(key);
    if (shared || this.#pending.size >= MAX_PENDING) return shared;
    const check = this.#turn().then(async () => {
      try {
        if (wanted()) this.#verdicts.set(key, await verifyPassword(credential.secret, hash));
      } finally {
        this.#pending.delete(key);
        this.#release();
      }
    });
    this.#pending.set(key, check);
    return check;
  }

  async #turn(): Promise<void> {
    if (this.#running < AT_ONCE) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  #release(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#running--;
  }
}

function keyOf({ fingerprint }: Credential, { cost, salt, key }: PasswordHash): string {
  return [fingerprint, cost.exponent, cost.r, cost.p, salt.toString('base64'), key.toString('base64')].join();
}

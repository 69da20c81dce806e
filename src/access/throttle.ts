import { LRUCache } from 'lru-cache';
import type { Log } from '../pipeline/services.ts';
import type { Credential } from './authorization.ts';

export const PERIOD = 5 * 60_000;
export const GUESSES_BY_ADDRESS = 20;
// Over two periods' worth for an address, so that one address alone cannot shut a user's password out.
export const GUESSES_BY_NAME = 50;
const REMEMBERED = 20_000;
// A longer name is cut, so that a guesser does not choose how much memory an entry takes.
const NAME_LENGTH = 128;

/** The distinct wrong credentials of each address or name, over a period that starts with the first. */
class Guesses {
  readonly #periods = new LRUCache<string, { ends: number; tried: Set<string> }>({ max: REMEMBERED });
  readonly #allowed: number;

  constructor(allowed: number) {
    this.#allowed = allowed;
  }

  wait(key: string, now: number): number {
    const period = this.#periods.get(key);
    return period && period.tried.size >= this.#allowed ? Math.max(0, period.ends - now) : 0;
  }

  /** Says whether this guess was the last one allowed. */
  add(key: string, fingerprint: string, now: number): boolean {
    if (this.wait(key, now) > 0) return false;
    let period = this.#periods.get(key);
    if (!period || period.ends <= now) {
      period = { ends: now + PERIOD, tried: new Set() };
      this.#periods.set(key, period);
    }
    return period.tried.add(fingerprint).size === this.#allowed;
  }
}

/** Decides who has guessed enough. A success clears nothing, or a guesser with an account could go on for ever. */
export class Throttle {
  readonly #byAddress = new Guesses(GUESSES_BY_ADDRESS);
  readonly #byName = new Guesses(GUESSES_BY_NAME);
  readonly #proven = new LRUCache<string, true>({ max: REMEMBERED });
  readonly #log: Log;
  readonly #clock: () => number;

  constructor(log: Log, clock: () => number) {
    this.#log = log;
    this.#clock = clock;
  }

  /** Milliseconds until this address may try this credential; 0 if it may now. */
  wait({ name, fingerprint }: Credential, address: string): number {
    if (this.#proven.get(fingerprint + address)) return 0;
    const now = this.#clock();
    return Math.max(this.#byAddress.wait(address, now), name === undefined ? 0 : this.#byName.wait(keyOf(name), now));
  }

  succeeded({ fingerprint }: Credential, address: string): void {
    this.#proven.set(fingerprint + address, true);
  }

  failed({ name, fingerprint }: Credential, address: string): void {
    const now = this.#clock();
    if (this.#byAddress.add(address, fingerprint, now)) {
      this.#log.write('warn', 'too many wrong credentials from one address; throttling it', { address });
    }
    if (name !== undefined && this.#byName.add(keyOf(name), fingerprint, now)) {
      // The name stays out: people type passwords there, and some clients put a token there.
      this.#log.write('warn', 'too many wrong passwords for one user name; throttling it', { lastAddress: address });
    }
  }
}

/** A copy, since a slice would keep the whole of the decoded header alive. */
function keyOf(name: string): string {
  return Buffer.from(name.slice(0, NAME_LENGTH)).toString();
}

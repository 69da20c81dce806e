import type { SignedIn } from './identity.ts';

export interface Known {
  header: string;
  identity: SignedIn;
  /** For a JWT: when it has to be checked again. */
  until: number | undefined;
  /** For a credential that could be guessed: the addresses that have signed in with it. */
  addresses: Set<string> | undefined;
}

const MAX_CHARACTERS = 8_000_000;
const MAX_HEADERS = 10_000;
const MAX_ADDRESSES = 32;

/** Headers that have signed in under the current settings. The oldest makes room, so a lookup writes nothing. */
export class KnownHeaders {
  readonly #entries = new Map<string, Known>();
  #characters = 0;

  get(header: string): Known | undefined {
    const known = this.#entries.get(keyOf(header));
    return known?.header === header ? known : undefined;
  }

  add(header: string, identity: SignedIn, until?: number): void {
    this.#set({ header, identity, until, addresses: undefined });
  }

  addFrom(address: string, header: string, identity: SignedIn): void {
    const addresses = this.get(header)?.addresses ?? new Set();
    const [oldest] = addresses;
    if (oldest !== undefined && addresses.size >= MAX_ADDRESSES) addresses.delete(oldest);
    this.#set({ header, identity, until: undefined, addresses: addresses.add(address) });
  }

  #set(known: Known): void {
    const key = keyOf(known.header);
    this.#delete(key);
    this.#entries.set(key, known);
    this.#characters += known.header.length;
    while (this.#entries.size > MAX_HEADERS || this.#characters > MAX_CHARACTERS) {
      const [oldest = key] = this.#entries.keys();
      this.#delete(oldest);
    }
  }

  #delete(key: string): void {
    this.#characters -= this.#entries.get(key)?.header.length ?? 0;
    this.#entries.delete(key);
  }
}

/** Hashing the whole of a JWT takes microseconds; the end of its signature tells it from others as well. */
function keyOf(header: string): string {
  return header.length > 200 ? header.slice(-40) : header;
}

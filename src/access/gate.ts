import type { Maybe } from '../pipeline/flow.ts';
import type { Log } from '../pipeline/services.ts';
import { type Credential, parseAuthorization } from './authorization.ts';
import { buildDirectory, type Directory, type Users } from './directory.ts';
import { absent, comeBack, type Identity, invalid, type SignedIn } from './identity.ts';
import { KnownHeaders } from './known-headers.ts';
import { looksLikeJwt, Oidc } from './oidc.ts';
import { PasswordChecks } from './password-checks.ts';
import type { OidcSpec } from './spec.ts';
import { Throttle } from './throttle.ts';

export type { Identity } from './identity.ts';

export interface GateSettings {
  users: Users;
  oidc?: OidcSpec | undefined;
  adminToken?: string | undefined;
}

interface Attempt extends Credential {
  header: string;
  address: string;
}

/** A token of this length is taken to be beyond guessing. */
const LONG_TOKEN = 20;

/** Says who is calling. It lives as long as the server, so that a reload gives a guesser no fresh start. */
export class Gate {
  readonly #log: Log;
  readonly #clock: () => number;
  readonly #throttle: Throttle;
  readonly #passwords = new PasswordChecks();
  #known = new KnownHeaders();
  #directory: Directory;
  #oidc: Oidc | undefined;
  #applied = { local: '', oidc: '' };

  constructor(log: Log, clock: () => number = () => Date.now()) {
    this.#log = log;
    this.#clock = clock;
    this.#throttle = new Throttle(log, clock);
    this.#directory = buildDirectory({}, undefined, log);
  }

  /** Takes effect at once, for checks in flight too. Does nothing if the settings are as they were. */
  update({ users, oidc, adminToken }: GateSettings): void {
    const last = this.#applied;
    const next = { local: JSON.stringify([users, adminToken]), oidc: JSON.stringify(oidc ?? null) };
    if (next.local === last.local && next.oidc === last.oidc) return;
    if (next.local !== last.local) this.#directory = buildDirectory(users, adminToken, this.#log);
    if (next.oidc !== last.oidc) this.#oidc = oidc && new Oidc({ ...oidc }, this.#log, this.#clock);
    this.#known = new KnownHeaders();
    this.#applied = next;
  }

  /** The identity is shared between requests: do not change it. */
  identify(header: string | undefined, caller: { address(): string }): Maybe<Identity> {
    if (!header) return absent;
    const known = this.#known.get(header);
    if (
      known &&
      (known.until === undefined || this.#clock() < known.until) &&
      (known.addresses === undefined || known.addresses.has(caller.address()))
    ) {
      return known.identity;
    }
    const credential = parseAuthorization(header);
    return credential ? this.#decide({ ...credential, header, address: caller.address() }) : invalid;
  }

  #decide(attempt: Attempt): Maybe<Identity> {
    const { name, secret } = attempt;
    const holder = this.#directory.byToken(secret, name);
    if (holder && secret.length >= LONG_TOKEN) {
      this.#known.add(attempt.header, holder);
      return holder;
    }
    if (this.#oidc && name === undefined && looksLikeJwt(secret)) return this.#checkJwt(attempt, this.#oidc);

    const wait = this.#throttle.wait(attempt, attempt.address);
    if (wait > 0) return comeBack('throttled', wait);
    return holder ? this.#admitGuessable(attempt, holder) : this.#checkPassword(attempt);
  }

  #checkPassword(attempt: Attempt): Maybe<Identity> {
    const account = attempt.name === undefined ? undefined : this.#directory.account(attempt.name);
    if (!account) return this.#refuse(attempt);
    const right = this.#passwords.verdict(attempt, account.hash);
    if (right && account.identity) return this.#admitGuessable(attempt, account.identity);
    if (right !== undefined) return this.#refuse(attempt);

    const wanted = () => this.#throttle.wait(attempt, attempt.address) === 0;
    const check = this.#passwords.check(attempt, account.hash, wanted);
    // Decided afresh: meanwhile the user may have been removed, or guesses sent alongside may have been counted.
    return check ? check.then(() => this.#decide(attempt)) : comeBack('unavailable', 1000);
  }

  async #checkJwt(attempt: Attempt, oidc: Oidc): Promise<Identity> {
    const verdict = await oidc.verify(attempt.secret);
    if (oidc !== this.#oidc) return this.#decide(attempt);
    switch (verdict.is) {
      case 'good':
        this.#known.add(attempt.header, verdict.identity, verdict.until);
        return verdict.identity;
      case 'unchecked':
        return comeBack('unavailable', verdict.wait);
      case 'expired':
        // No guess, and a client renews its token only on a 401.
        return invalid;
      case 'bad':
        return this.#refuse(attempt);
    }
  }

  #admitGuessable(attempt: Attempt, identity: SignedIn): Identity {
    this.#throttle.succeeded(attempt, attempt.address);
    this.#known.addFrom(attempt.address, attempt.header, identity);
    return identity;
  }

  #refuse(attempt: Attempt): Identity {
    const wait = this.#throttle.wait(attempt, attempt.address);
    if (wait > 0) return comeBack('throttled', wait);
    this.#throttle.failed(attempt, attempt.address);
    return invalid;
  }
}

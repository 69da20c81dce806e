import type { JWTPayload, JWTVerifyOptions } from 'jose';
import type { Log } from '../pipeline/services.ts';
import { identityOf } from './claims.ts';
import type { SignedIn } from './identity.ts';
import { IssuerKeys, type Keys, sameIssuer } from './issuer-keys.ts';
import type { OidcSpec } from './spec.ts';

export type Verdict =
  { is: 'good'; identity: SignedIn; until: number } | { is: 'bad' | 'expired' } | { is: 'unchecked'; wait: number };

// Never HMAC: anyone could sign with the public key as the secret.
const algorithms = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');
const TOLERANCE_SECONDS = 5;
// So that a long-lived token does not outlast the key that signed it.
const RECHECK_AFTER = 60_000;

const bad: Verdict = { is: 'bad' };

/** True only of text too long to be a guessable token. */
export function looksLikeJwt(token: string): boolean {
  return /^[\w-]{10,}\.[\w-]{10,}\.[\w-]+$/.test(token);
}

/** Checks the JWTs of one issuer. */
export class Oidc {
  readonly #spec: OidcSpec;
  readonly #log: Log;
  readonly #clock: () => number;
  readonly #keys: IssuerKeys;
  readonly #explained = new Set<string>();

  constructor(spec: OidcSpec, log: Log, clock: () => number) {
    this.#spec = spec;
    this.#log = log;
    this.#clock = clock;
    this.#keys = new IssuerKeys(spec.issuer, log, clock);
  }

  async verify(token: string): Promise<Verdict> {
    const { decodeJwt, errors } = await import('jose');
    try {
      // Somebody else's token is no reason to call the issuer, or to wait for it.
      const { iss } = decodeJwt(token);
      if (typeof iss !== 'string' || !sameIssuer(iss, this.#spec.issuer)) return this.#explain('iss');
      const claims = await this.#claims(token, await this.#keys.current()).catch(async (error: unknown) => {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        return this.#claims(token, await this.#keys.latest());
      });
      return claims ? this.#accept(claims) : { is: 'unchecked', wait: this.#keys.wait };
    } catch (error) {
      if (error instanceof errors.JWTExpired) return { is: 'expired' };
      return error instanceof errors.JWTClaimValidationFailed ? this.#explain(error.claim) : bad;
    }
  }

  async #claims(token: string, keys: Keys | undefined): Promise<JWTPayload | undefined> {
    if (!keys) return undefined;
    return verifyJwt(token, keys, {
      algorithms,
      issuer: keys.issuer,
      audience: this.#spec.audience,
      requiredClaims: ['exp'],
      clockTolerance: TOLERANCE_SECONDS,
      currentDate: new Date(this.#clock()),
    });
  }

  #accept(claims: JWTPayload): Verdict {
    const identity = identityOf(claims, this.#spec);
    if (!identity) return this.#explain(this.#spec.nameClaim);
    const expires = ((claims.exp ?? 0) + TOLERANCE_SECONDS) * 1000;
    return { is: 'good', identity, until: Math.min(expires, this.#clock() + RECHECK_AFTER) };
  }

  /** The caller is told nothing, so a mistake in the settings has to show in the log: once for each claim. */
  #explain(claim: string): Verdict {
    if (!this.#explained.has(claim)) {
      this.#explained.add(claim);
      this.#log.write('warn', `refused a JWT whose "${claim}" claim is missing or wrong; check the oidc settings`);
    }
    return bad;
  }
}

async function verifyJwt(token: string, keys: Keys, options: JWTVerifyOptions): Promise<JWTPayload> {
  const { errors, jwtVerify } = await import('jose');
  try {
    return (await jwtVerify(token, keys.find, options)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    // A token need not name its key.
    for await (const key of error) {
      try {
        return (await jwtVerify(token, key, options)).payload;
      } catch (inner) {
        if (!(inner instanceof errors.JWSSignatureVerificationFailed)) throw inner;
      }
    }
    throw error;
  }
}

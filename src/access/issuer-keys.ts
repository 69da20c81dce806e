import type { createRemoteJWKSet } from 'jose';
import * as z from 'zod';
import type { Log } from '../pipeline/services.ts';
import { messageOf } from '../values/data-error.ts';
import { isLoopback, isSecure, parseUrl } from './urls.ts';

export interface Keys {
  /** As the issuer spells it, which may differ from the setting by a trailing slash. */
  issuer: string;
  find: ReturnType<typeof createRemoteJWKSet>;
  fetchedAt: number;
}

const TIMEOUT = 5000;
const REFRESH_AFTER = 5 * 60_000;
const USABLE_FOR = 15 * 60_000;
const MIN_PAUSE = 1000;
const MAX_PAUSE = 30_000;

const discoverySpec = z.object({ issuer: z.string(), jwks_uri: z.string() });

export function sameIssuer(one: string, other: string): boolean {
  return one.replace(/\/$/, '') === other.replace(/\/$/, '');
}

/** An issuer's public keys. It fetches only when asked and keeps no timer, so there is nothing to close. */
export class IssuerKeys {
  readonly #issuer: string;
  readonly #log: Log;
  readonly #clock: () => number;
  #keys: Keys | undefined;
  #fetching: Promise<void> | undefined;
  #failures = 0;
  #retryAt = 0;
  #nextSearchAt = 0;

  constructor(issuer: string, log: Log, clock: () => number) {
    this.#issuer = issuer;
    this.#log = log;
    this.#clock = clock;
  }

  /** Milliseconds until the next attempt to reach the issuer. */
  get wait(): number {
    return this.#retryAt - this.#clock();
  }

  /** Nothing, if the issuer is unreachable and the keys at hand are too old to trust. */
  async current(): Promise<Keys | undefined> {
    if (this.#age() >= USABLE_FOR) await this.#refresh();
    else if (this.#age() >= REFRESH_AFTER) void this.#refresh();
    return this.#age() < USABLE_FOR ? this.#keys : undefined;
  }

  /** For a token whose key is unknown. Anyone can send one, so they cause at most one fetch a second. */
  async latest(): Promise<Keys | undefined> {
    if (this.#fetching || this.#failures > 0 || this.#clock() >= this.#nextSearchAt) {
      await this.#refresh();
      this.#nextSearchAt = this.#clock() + MIN_PAUSE;
    }
    return this.#failures > 0 ? undefined : this.#keys;
  }

  #age(): number {
    return this.#keys ? this.#clock() - this.#keys.fetchedAt : Infinity;
  }

  async #refresh(): Promise<void> {
    if (this.wait > 0) return;
    this.#fetching ??= this.#fetch().finally(() => {
      this.#fetching = undefined;
    });
    await this.#fetching;
  }

  async #fetch(): Promise<void> {
    const issuer = this.#issuer;
    try {
      this.#keys = { ...(await fetchKeys(issuer)), fetchedAt: this.#clock() };
      if (this.#failures > 0) this.#log.write('info', "the OIDC issuer's keys can be fetched again", { issuer });
      this.#failures = 0;
    } catch (error) {
      const reason = messageOf(error instanceof TypeError && error.cause ? error.cause : error) || 'no connection';
      if (this.#failures === 0) this.#log.write('error', "cannot fetch the OIDC issuer's keys", { issuer, reason });
      this.#retryAt = this.#clock() + Math.min(MAX_PAUSE, MIN_PAUSE * 2 ** this.#failures++);
    }
  }
}

async function fetchKeys(issuer: string): Promise<Omit<Keys, 'fetchedAt'>> {
  const { createRemoteJWKSet } = await import('jose');
  const found = await discover(issuer);
  // Left to itself, jose would fetch again with no back-off.
  const options = { timeoutDuration: TIMEOUT, cacheMaxAge: Infinity, cooldownDuration: Infinity };
  const find = createRemoteJWKSet(found.keysUrl, options);
  await find.reload();
  return { issuer: found.issuer, find };
}

async function discover(issuer: string): Promise<{ issuer: string; keysUrl: URL }> {
  const url = new URL(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  if (!isSecure(url)) throw new Error('the issuer must use https');
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT) });
  if (response.status !== 200) {
    await response.body?.cancel();
    throw new Error(`${url} answered ${response.status}`);
  }
  const { data } = discoverySpec.safeParse(await response.json().catch(() => undefined));
  if (!data) throw new Error(`${url} did not send a discovery document`);
  if (!sameIssuer(data.issuer, issuer)) throw new Error(`it calls itself ${data.issuer}; oidc.issuer must match`);
  const keysUrl = parseUrl(data.jwks_uri);
  if (!keysUrl || !isSecure(keysUrl) || (keysUrl.protocol === 'http:' && !isLoopback(url))) {
    throw new Error('its jwks_uri must be an https URL');
  }
  return { issuer: data.issuer, keysUrl };
}

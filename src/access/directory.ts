import type { Log } from '../pipeline/services.ts';
import { decoyHash, hashToken, type PasswordHash, parsePasswordHash } from './credentials.ts';
import type { SignedIn } from './identity.ts';
import type { UserSpec } from './spec.ts';

export type Users = Readonly<Record<string, UserSpec>>;

/** What a password is checked against, and who it then signs in. */
export interface Account {
  hash: PasswordHash;
  identity: SignedIn | undefined;
}

/** The local users, found by their credentials. */
export interface Directory {
  /** With a name, only that user's token counts. */
  byToken(token: string, name: string | undefined): SignedIn | undefined;
  /** A name without a password gets a decoy, so that timing tells nobody who exists. Nothing, if no user has one. */
  account(name: string): Account | undefined;
}

export function buildDirectory(users: Users, adminToken: string | undefined, log: Log): Directory {
  const holders = new Map<string, Map<string, SignedIn>>();
  const accounts = new Map<string, Account>();
  const grant = (hash: string | undefined, identity: SignedIn) => {
    if (hash) holders.set(hash, (holders.get(hash) ?? new Map()).set(identity.user.name, identity));
  };

  for (const [name, { roles, token, tokenHash, passwordHash }] of Object.entries(users)) {
    const identity = { user: { name, roles: [...roles] }, key: `user:${name}` };
    grant(hashOfSecret(token), identity);
    grant(tokenHash, identity);
    const hash = passwordHash && parsePasswordHash(passwordHash);
    if (hash) accounts.set(name, { hash, identity });
  }
  // Its own key, since a configured user called "admin" need not be one.
  grant(hashOfSecret(adminToken), { user: { name: 'admin', roles: ['admin'] }, key: 'admin' });

  const tokens = new Map<string, SignedIn | undefined>();
  for (const [hash, sharing] of holders) {
    if (sharing.size === 1) tokens.set(hash, [...sharing.values()][0]);
    else {
      const message = 'these users have the same token, so it signs in none of them; give each a token of their own';
      log.write('error', message, { users: [...sharing.keys()] });
    }
  }

  const [first] = accounts.values();
  const decoy = first && { hash: decoyHash(first.hash), identity: undefined };
  return {
    byToken(token, name) {
      const identity = tokens.get(hashToken(token));
      return name === undefined || identity?.user.name === name ? identity : undefined;
    },
    account: (name) => accounts.get(name) ?? decoy,
  };
}

/** A secret read from a file often ends in a line break, which no header can carry. */
function hashOfSecret(token: string | undefined): string | undefined {
  const trimmed = token?.trim();
  return trimmed ? hashToken(trimmed) : undefined;
}

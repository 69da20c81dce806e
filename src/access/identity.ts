import type { User } from './rule.ts';

export interface SignedIn {
  user: User;
  /** Tells callers apart where a name would not: a local user and an OIDC user may share one. */
  key: string;
}

export type Identity =
  | SignedIn
  | { user: null; reason: 'absent' | 'invalid' }
  | { user: null; reason: 'throttled' | 'unavailable' /** Seconds. */; retryAfter: number };

export const absent: Identity = { user: null, reason: 'absent' };
export const invalid: Identity = { user: null, reason: 'invalid' };

export function comeBack(reason: 'throttled' | 'unavailable', milliseconds: number): Identity {
  return { user: null, reason, retryAfter: Math.max(1, Math.ceil(milliseconds / 1000)) };
}

import type { Identity } from '../access/gate.ts';
import { allows } from '../access/rule.ts';
import type { Security } from '../access/spec.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import { formatDuration } from '../values/units.ts';
import { type Call, type Host, type Reply, withHeaders } from './call.ts';
import type { Settings } from './endpoint.ts';
import { problem } from './problem-document.ts';

const challenge = { 'www-authenticate': 'Bearer realm="millrace", Basic realm="millrace", charset="UTF-8"' };

/** Finds out who calls, and notes it on the call. */
export function identify(call: Call, { gate }: Pick<Host, 'gate'>): Maybe<Identity> {
  return andThen(gate.identify(call.header('authorization'), call), (identity) => {
    call.user = identity.user;
    return identity;
  });
}

/** The refusal for a caller whom the rule does not let in. */
export function refusalFor(rule: Security, identity: Identity): Reply | undefined {
  if (allows(rule, identity.user)) return undefined;
  if (identity.user) return problem(403, 'your credential does not allow this');
  if (identity.reason === 'throttled') return retryLater(429, 'too many wrong credentials', identity.retryAfter);
  if (identity.reason === 'unavailable')
    return retryLater(503, 'credentials cannot be checked just now', identity.retryAfter);
  const detail = identity.reason === 'absent' ? 'this needs a credential' : 'the credential is not valid';
  return withHeaders(problem(401, detail), challenge);
}

function retryLater(status: number, detail: string, seconds: number): Reply {
  return withHeaders(problem(status, `${detail}; try again in ${seconds}s`), { 'retry-after': String(seconds) });
}

/** Lets a call through to `next` if its caller may make it, and has not made too many. */
export function guarded<Extra>(
  { security, rateLimit }: Settings,
  needsUser: boolean,
  next: (call: Call, extra: Extra, host: Host) => Maybe<Reply>,
): typeof next {
  if (security === 'public' && !rateLimit && !needsUser) return next;
  return (call, extra, host) =>
    andThen(identify(call, host), (identity) => {
      const refusal = refusalFor(security, identity);
      if (refusal || !rateLimit) return refusal ?? next(call, extra, host);
      const caller = identity.user ? identity.key : `address ${call.address()}`;
      return host.rateLimits
        .take(rateLimit.scope, rateLimit, caller)
        .then(async ({ allowed, remaining, retryAfter }) => {
          const limit = `more than ${rateLimit.requests} requests in ${formatDuration(rateLimit.per)}`;
          return withHeaders(allowed ? await next(call, extra, host) : retryLater(429, limit, retryAfter), {
            'ratelimit-limit': String(rateLimit.requests),
            'ratelimit-remaining': String(remaining),
            'ratelimit-reset': String(retryAfter),
          });
        });
    });
}

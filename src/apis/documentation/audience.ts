import { allows } from '../../access/rule.ts';
import type { Api } from '../api.ts';
import type { Call, Host, Reply } from '../call.ts';
import type { Endpoint } from '../endpoint.ts';
import { identify, refusalFor } from '../guard.ts';

/** Those of the `offered` endpoints that the caller may call, or the refusal for a caller who may call none. */
export async function visibleTo(
  call: Call,
  api: Api,
  offered: readonly Endpoint[],
  host: Host,
): Promise<Set<Endpoint> | Reply> {
  const identity = await identify(call, host);
  // Showing the public part to a mistyped credential would look as if the rest did not exist.
  const isWrong = identity.user === null && identity.reason !== 'absent';
  const visible = offered.filter(({ settings }) => allows(settings.security, identity.user));
  if (visible.length > 0 && !isWrong) return new Set(visible);
  const isEmpty = api.endpoints.length === 0 && !isWrong;
  return refusalFor(isEmpty ? (api.spec.security ?? 'authenticated') : { roles: ['admin'] }, identity) ?? new Set();
}

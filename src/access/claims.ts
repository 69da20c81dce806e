import { getField, isRow } from '../values/value.ts';
import type { SignedIn } from './identity.ts';
import type { OidcSpec } from './spec.ts';

/** Who a verified token's claims describe. Nothing, if they name nobody. */
export function identityOf(claims: unknown, { issuer, nameClaim, rolesClaim }: OidcSpec): SignedIn | undefined {
  const name = asName(readClaim(claims, nameClaim));
  if (!name) return undefined;
  // A name can be changed or reused; the subject cannot.
  const subject = asName(readClaim(claims, 'sub')) ?? name;
  return { user: { name, roles: rolesOf(claims, rolesClaim) }, key: `oidc:${issuer}#${subject}` };
}

function asName(claim: unknown): string | undefined {
  return (typeof claim === 'string' && claim) || Number.isSafeInteger(claim) ? String(claim) : undefined;
}

function rolesOf(claims: unknown, path: string): string[] {
  const claim = readClaim(claims, path);
  if (Array.isArray(claim)) return claim.filter((role) => typeof role === 'string');
  if (typeof claim !== 'string') return [];
  // Only scopes are a list in one string. To split a lone group, "sales admin", would make an admin.
  return (path === 'scope' || path === 'scp' ? claim.split(' ') : [claim]).filter(Boolean);
}

/** Names may hold dots themselves (`https://example.com/roles`), so at each level the longest that exists wins. */
function readClaim(claims: unknown, path: string): unknown {
  if (!isRow(claims)) return undefined;
  if (Object.hasOwn(claims, path)) return claims[path];
  for (let dot = path.lastIndexOf('.'); dot > 0; dot = path.lastIndexOf('.', dot - 1)) {
    const inner = getField(claims, path.slice(0, dot));
    if (isRow(inner)) return readClaim(inner, path.slice(dot + 1));
  }
  return undefined;
}

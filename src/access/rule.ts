import type { Security } from './spec.ts';

// An alias, unlike an interface, is a `Row`, so expressions can read it.
export type User = { name: string; roles: string[] };

/** Each includes those after it. */
export const builtInRoles = ['admin', 'operator', 'viewer'] as const;
export type BuiltInRole = (typeof builtInRoles)[number];

export function hasRole(user: User | null, role: BuiltInRole): boolean {
  return user !== null && holds(user, role);
}

export function allows(rule: Security, user: User | null): boolean {
  if (rule === 'public') return true;
  if (user === null) return false;
  if (rule === 'authenticated' || rule.users?.includes(user.name)) return true;
  return rule.roles?.some((role) => holds(user, role)) || holds(user, 'admin');
}

function holds({ roles }: User, role: string): boolean {
  if (roles.includes(role)) return true;
  if (role === 'operator') return roles.includes('admin');
  return role === 'viewer' && (roles.includes('operator') || roles.includes('admin'));
}

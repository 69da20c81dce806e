import { expect, test } from 'vitest';
import { allows, builtInRoles, hasRole } from '../../src/access/rule.ts';

const user = (name: string, ...roles: string[]) => ({ name, roles });

test('only a public rule lets in a caller who has not signed in', () => {
  expect([allows('public', null), allows('authenticated', null), allows({ users: ['ana'] }, null)]).toEqual([
    true,
    false,
    false,
  ]);
  expect(allows('authenticated', user('ana'))).toBe(true);
});

test('a listed role, a listed name or the role admin suffices', () => {
  const rule = { roles: ['buyers'], users: ['ana'] };
  for (const caller of [user('ana'), user('ben', 'x', 'buyers'), user('cy', 'admin')]) {
    expect(allows(rule, caller)).toBe(true);
  }
  for (const caller of [user('buyers'), user('admin'), user('ben', 'ana', 'operator')]) {
    expect(allows(rule, caller)).toBe(false);
  }
});

test('a built-in role includes those below it, in rules too', () => {
  for (const [rank, role] of builtInRoles.entries()) {
    const included = builtInRoles.slice(rank);
    expect(builtInRoles.filter((other) => hasRole(user('ana', role), other))).toEqual(included);
    expect(builtInRoles.filter((other) => allows({ roles: [other] }, user('ana', role)))).toEqual(included);
  }
  expect(hasRole(user('ana', 'buyers'), 'viewer')).toBe(false);
});

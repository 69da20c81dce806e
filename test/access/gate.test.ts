import { expect, test } from 'vitest';
import { hashPassword, hashToken, makeToken } from '../../src/access/credentials.ts';
import { basic, cheapHash, openGate } from './gate-fixture.ts';

const token = makeToken();

test.each([
  `Bearer ${token}`,
  `bEARER   ${token} `,
  `fmetoken token=${token}`,
  `FMEToken Token="${token}"`,
  basic('ana', token),
  basic('ana', token).replace('Basic', 'BASIC'),
])('a token signs in, plain or hashed, in spelling %#', (header) => {
  for (const credential of [{ token }, { token: `${token}\n` }, { tokenHash: hashToken(token) }]) {
    const { identify } = openGate({ ana: { roles: ['buyers'], ...credential } });
    expect(identify(header)).toEqual({ user: { name: 'ana', roles: ['buyers'] }, key: 'user:ana' });
  }
});

test.each([
  'Bearer',
  'Bearer ',
  'Bearer undefined',
  `Bearer ${token}x`,
  `Bearer ${hashToken(token)}`,
  token,
  `Digest ${token}`,
  `fmetoken ${token}`,
  'fmetoken token=""',
  'Basic !!!',
  `Basic ${btoa('no colon')}`,
  basic('ben', token),
  basic('ben', ''),
  basic('', token),
  basic('__proto__', 'x'),
])('a wrong or malformed header is invalid, case %#', async (header) => {
  const { who } = openGate({ ana: { token }, ben: {}, cy: { token: ' ' } }, { adminToken: '' });
  expect(await who(header)).toBe('invalid');
});

test('a request without a header is absent', () => {
  expect(openGate().identify(undefined)).toEqual({ user: null, reason: 'absent' });
});

test('a password signs in with colons and either form of an accent, and is known at once the next time', async () => {
  const passwordHash = await hashPassword('caf\u00e9:au:lait');
  const { who, identify } = openGate({ ana: { passwordHash } });
  const header = basic('ana', 'cafe\u0301:au:lait');
  expect(passwordHash).toMatch(/^[\w.-]+$/);
  expect(await who(header)).toBe('ana');
  expect(identify(header)).toMatchObject({ user: { name: 'ana' } });
  expect(identify(header, 'elsewhere')).toMatchObject({ user: { name: 'ana' } });
}, 20_000);

test('a password is no token, and belongs to one name', async () => {
  const { who } = openGate({ ana: { passwordHash: cheapHash('secret') }, ben: { token } });
  for (const header of ['Bearer secret', basic('ben', 'secret'), basic('nobody', 'secret'), basic('ana', 'wrong')]) {
    expect(await who(header)).toBe('invalid');
  }
});

test('the admin token is the user admin, and is not a configured user of that name', async () => {
  const { identify } = openGate({ admin: { token: 'other' } }, { adminToken: token });
  expect(identify(basic('admin', token))).toEqual({ user: { name: 'admin', roles: ['admin'] }, key: 'admin' });
  expect(identify('Bearer other')).toEqual({ user: { name: 'admin', roles: [] }, key: 'user:admin' });
});

test('a token that two users share signs in neither, and the log names them once, without it', async () => {
  const users = { ana: { token }, ben: { tokenHash: hashToken(token) } };
  const { who, update, logged } = openGate(users);
  update(users);
  expect([await who(`Bearer ${token}`), await who(basic('ana', token))]).toEqual(['invalid', 'invalid']);
  expect(logged).toEqual([expect.stringMatching(/same token.*"ana","ben"/)]);
  expect(logged.join()).not.toContain(token);
});

test('a user may give one token both plain and hashed', async () => {
  expect(await openGate({ ana: { token, tokenHash: hashToken(token) } }).who(`Bearer ${token}`)).toBe('ana');
});

test('a change of roles, a rotation and a removal each take effect at once', async () => {
  const { who, identify, update } = openGate({ ana: { token, roles: ['admin'] } });
  await who(`Bearer ${token}`);
  update({ ana: { token } });
  expect(identify(`Bearer ${token}`)).toMatchObject({ user: { roles: [] } });
  update({ ana: { token: 'rotated' } });
  expect([await who(`Bearer ${token}`), await who('Bearer rotated')]).toEqual(['invalid', 'ana']);
  update({});
  expect(await who('Bearer rotated')).toBe('invalid');
});

test('equal settings leave what is known alone', () => {
  const { identify, update } = openGate({ ana: { token } });
  const before = identify(`Bearer ${token}`);
  update({ ana: { token } });
  expect(identify(`Bearer ${token}`)).toBe(before);
});

test('a password that changes while it is being checked does not sign in', async () => {
  const { who, update } = openGate({ ana: { passwordHash: cheapHash('old') } });
  const pending = [who(basic('ana', 'old')), who(basic('ana', 'new'))];
  update({ ana: { passwordHash: cheapHash('new') } });
  expect(await Promise.all(pending)).toEqual(['invalid', 'ana']);
});

test('a long header that only ends like a known one is not known', async () => {
  const long = token.repeat(10);
  const { who } = openGate({ ana: { token: long } });
  expect([await who(`Bearer ${long}`), await who(`Bearer x${long}`)]).toEqual(['ana', 'invalid']);
});

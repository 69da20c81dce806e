import { SignJWT, UnsecuredJWT } from 'jose';
import { expect, onTestFinished, test } from 'vitest';
import { oidcSpec } from '../../src/access/spec.ts';
import { GUESSES_BY_ADDRESS } from '../../src/access/throttle.ts';
import { openGate } from './gate-fixture.ts';
import { startIssuer } from './issuer.ts';

async function setUp(settings: Record<string, string> = {}, alg = 'ES256') {
  const issuer = await startIssuer({ alg });
  onTestFinished(issuer.close);
  const oidc = oidcSpec.parse({ issuer: issuer.url, audience: issuer.audience, ...settings });
  const bearer = async (...parts: Parameters<typeof issuer.sign>) => `Bearer ${await issuer.sign(...parts)}`;
  return { issuer, oidc, bearer, ...openGate({ ana: { token: 'local' } }, { oidc }) };
}

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;

test.each(['ES256', 'RS256', 'PS256', 'EdDSA'])('a JWT signed with %s signs in, and is then known', async (alg) => {
  const { bearer, identify } = await setUp({}, alg);
  const header = await bearer({ roles: ['buyers'], aud: ['other', 'millrace'] });
  const identity = await identify(header);
  expect(identity.user).toEqual({ name: 'ana', roles: ['buyers'] });
  expect(identify(header)).toBe(identity);
});

test('callers of one name have different keys', async () => {
  const { bearer, identify } = await setUp({ nameClaim: 'nick' });
  const headers = ['Bearer local', await bearer({ sub: '1', nick: 'ana' }), await bearer({ sub: '2', nick: 'ana' })];
  const identities = await Promise.all(headers.map((header) => identify(header)));
  expect(identities.map(({ user }) => user?.name)).toEqual(['ana', 'ana', 'ana']);
  expect(new Set(identities.map((identity) => identity.user && identity.key)).size).toBe(3);
});

test.each([
  ['realm_access.roles', { realm_access: { roles: ['a', 7, 'b'] } }, ['a', 'b']],
  ['https://example.com/roles', { 'https://example.com/roles': ['a'] }, ['a']],
  ['access.my.app.roles', { access: { 'my.app': { roles: ['a'] } } }, ['a']],
  ['groups', { groups: 'sales admin' }, ['sales admin']],
  ['scope', { scope: 'read write' }, ['read', 'write']],
  ['constructor.name', {}, []],
])('roles are read from %s', async (rolesClaim, claims, roles) => {
  const { bearer, identify } = await setUp({ rolesClaim });
  expect((await identify(await bearer(claims))).user?.roles).toEqual(roles);
});

test.each([
  ['aud', 'other'],
  ['aud', undefined],
  ['iss', 'someone-else'],
  ['exp', undefined],
  ['nbf', inSeconds(600)],
  ['sub', undefined],
])('a JWT whose %s is %s is invalid, and the log names the claim once', async (claim, value) => {
  const { bearer, who, logged } = await setUp();
  const header = await bearer({ [claim]: value });
  expect([await who(header), await who(header)]).toEqual(['invalid', 'invalid']);
  expect(logged).toEqual([expect.stringContaining(`\\"${claim}\\" claim`)]);
});

test('an unsigned, HMAC-signed or altered JWT is invalid', async () => {
  const { issuer, who } = await setUp();
  const claims = { iss: issuer.url, aud: 'millrace', sub: 'ana', exp: inSeconds(60), roles: ['admin'] };
  const unsigned = new UnsecuredJWT(claims).encode();
  const hmac = await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32));
  const good = await issuer.sign();
  const altered = good.split('.').with(1, unsigned.split('.')[1] ?? '');
  expect(await who(`Bearer ${good}`)).toBe('ana');
  for (const token of [unsigned, `${unsigned}x`, hmac, altered.join('.'), 'aaaaaaaaaaaa.bbbbbbbbbbbb.c']) {
    expect(await who(`Bearer ${token}`)).toBe('invalid');
  }
});

test('a known JWT stops working when it expires', async () => {
  const { bearer, who, pass } = await setUp();
  const header = await bearer({ exp: inSeconds(20) });
  expect(await who(header)).toBe('ana');
  pass(40_000);
  expect(await who(header)).toBe('invalid');
});

test('a new key works at once, and the withdrawn one stops', async () => {
  const { issuer, bearer, who, pass } = await setUp();
  const old = await bearer();
  await who(old);
  await issuer.rotate();
  expect(await who(await bearer())).toBe('ana');
  pass(60_000);
  expect(await who(old)).toBe('invalid');
});

test('a withdrawn key stops even if no token names the new one', async () => {
  const { issuer, bearer, who, pass } = await setUp();
  const old = await bearer();
  await who(old);
  await issuer.rotate();
  pass(15 * 60_000);
  expect(await who(old)).toBe('invalid');
});

test('a JWT that names no key is tried against each', async () => {
  const { issuer, bearer, who } = await setUp();
  await issuer.rotate({ keepOld: true });
  expect(await who(await bearer({}, { kid: undefined }))).toBe('ana');
});

test('concurrent sign-ins share one fetch, and unknown keys cause only one more', async () => {
  const { issuer, bearer, who } = await setUp();
  await Promise.all(['a', 'b', 'c'].map(async (sub) => who(await bearer({ sub }))));
  expect(issuer.requests).toHaveLength(2);
  for (const kid of ['x', 'y', 'z']) expect(await who(await bearer({}, { kid }))).toBe('invalid');
  expect(issuer.requests).toHaveLength(4);
});

test('an unreachable issuer is unavailable, is asked less and less often, and recovers alone', async () => {
  const { issuer, bearer, who, identify, pass, logged } = await setUp();
  const header = await bearer();
  issuer.down = true;
  for (const retryAfter of [1, 2, 4]) {
    expect(await identify(header)).toEqual({ user: null, reason: 'unavailable', retryAfter });
    expect(await who(header)).toBe('unavailable');
    pass(retryAfter * 1000);
  }
  expect(issuer.requests).toHaveLength(3);
  expect(await who('Bearer local')).toBe('ana');
  issuer.down = false;
  expect(await who(header)).toBe('ana');
  expect(logged).toEqual([expect.stringContaining('cannot fetch'), expect.stringContaining('again')]);
});

test('the keys at hand bridge a short outage', async () => {
  const { issuer, bearer, who, pass } = await setUp();
  await who(await bearer());
  issuer.down = true;
  pass(10 * 60_000);
  expect(await who(await bearer({ sub: 'ben' }))).toBe('ben');
  expect(await who(await bearer({}, { kid: 'new' }))).toBe('unavailable');
  pass(5 * 60_000);
  expect(await who(await bearer())).toBe('unavailable');
});

test.each([
  [{ issuer: 'someone-else' }, 'calls itself someone-else'],
  [{ jwks_uri: 'data:application/json,{}' }, 'must be an https URL'],
])('a discovery document with %j is not believed', async (discovery, reason) => {
  const { issuer, bearer, who, logged } = await setUp();
  Object.assign(issuer.discovery, discovery);
  expect(await who(await bearer())).toBe('unavailable');
  expect(logged.join()).toContain(reason);
});

test('the setting need not have the trailing slash that the issuer has', async () => {
  const { issuer, bearer, who } = await setUp();
  issuer.discovery.issuer = `${issuer.url}/`;
  expect(await who(await bearer({ iss: `${issuer.url}/` }))).toBe('ana');
});

test('a change of audience applies to known JWTs and to one being checked', async () => {
  const { oidc, bearer, who, update } = await setUp();
  const [known, other] = [await bearer(), await bearer({ sub: 'ben' })];
  await who(known);
  const pending = who(other);
  update({}, { oidc: { ...oidc, audience: 'other' } });
  expect([await pending, await who(known)]).toEqual(['invalid', 'invalid']);
});

test('a throttled address signs in with a good JWT, and is still told to renew an expired one', async () => {
  const { bearer, who } = await setUp();
  for (let n = 0; n < GUESSES_BY_ADDRESS; n++) await who(`Bearer guess-${n}`);
  expect(await who(await bearer())).toBe('ana');
  expect(await who(await bearer({ exp: inSeconds(-60) }))).toBe('invalid');
  expect(await who(await bearer({ aud: 'other' }))).toBe('throttled');
});

import { expect, test } from 'vitest';
import * as z from 'zod';
import * as spec from '../../src/access/spec.ts';
import { cheapHash } from './gate-fixture.ts';

const specs = { ...spec };
type Name = keyof typeof specs;

test.each<[Name, unknown, string]>([
  ['userSpec', { tokenHash: 'hunter2' }, 'millrace token'],
  ['userSpec', { passwordHash: 'hunter2' }, 'millrace token --password'],
  ['userSpec', { passwordHash: cheapHash('x').replace('.4.', '.40.') }, 'millrace token --password'],
  ['userSpec', { passwordHash: cheapHash('x').replace('.4.8.', '.16.1.') }, 'millrace token --password'],
  ['oidcSpec', { issuer: 'http://id.example.com', audience: 'a' }, 'https://'],
  ['oidcSpec', { issuer: 'http://127.0.0.1.example.com', audience: 'a' }, 'https://'],
  ['oidcSpec', { issuer: 'https://ana:hunter2@id.example.com', audience: 'a' }, 'no user'],
  ['oidcSpec', { issuer: 'id.example.com', audience: 'a' }, 'expected a URL'],
  ['securitySpec', {}, 'at least one'],
  ['securitySpec', { roles: [], users: [] }, 'at least one'],
  ['rateLimitSpec', { requests: 1, per: '30d' }, 'at most 24d'],
  ['corsSpec', { origins: ['https://app.example.com/'] }, 'no trailing slash or path; write https://app.example.com'],
  ['corsSpec', { origins: ['https://*.example.com/app'] }, 'no trailing slash or path'],
  ['corsSpec', { origins: ['localhost:3000'] }, 'expected an origin'],
  ['corsSpec', { origins: ['null'] }, 'expected an origin'],
  ['corsSpec', { origins: ['https://*example.com'] }, 'subdomains'],
  ['corsSpec', { origins: ['https://*'] }, 'subdomains'],
  ['corsSpec', { origins: ['*'], credentials: true }, 'list the origins'],
  ['corsSpec', { origins: ['*'], expose: ['a, b'] }, 'one header'],
  ['corsSpec', { origins: ['*'], headers: ['*'] }, 'leave `headers` out'],
  ['trustProxySpec', ['proxy.example.com'], 'expected an IP address'],
  ['trustProxySpec', ['0.0.0.0/0'], 'from 1 to 32'],
])('%s refuses %j and says why', (name, value, message) => {
  const issues = JSON.stringify(specs[name].safeParse(value).error?.issues);
  expect(issues).toContain(message);
  expect(issues).not.toContain('hunter2');
});

test('a user needs no credential, and no proxy is trusted by default', () => {
  expect(specs.userSpec.parse({})).toEqual({ roles: [] });
  expect(specs.trustProxySpec.parse(undefined)).toBe(0);
});

test('every spec can become an editor schema', () => {
  for (const each of Object.values(specs)) expect(() => z.toJSONSchema(each, { io: 'input' })).not.toThrow();
});

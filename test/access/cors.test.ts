import { expect, test } from 'vitest';
import { compileCors } from '../../src/access/cors.ts';
import { corsSpec } from '../../src/access/spec.ts';

const cors = (spec: object) => compileCors(corsSpec.parse(spec));
const app = 'https://app.example.com';
const listed = cors({ origins: ['HTTPS://App.example.com:443', 'https://*.example.org', 'capacitor://localhost'] });

test.each([app, 'https://a.example.org', 'https://a.b.example.org', 'capacitor://localhost'])(
  '%s is allowed',
  (origin) => {
    expect(listed.headers(origin)).toEqual({
      vary: 'origin',
      'access-control-allow-origin': origin,
      'access-control-expose-headers': expect.stringMatching(/etag.*location.*ratelimit-.*retry-after.*x-cache/),
    });
  },
);

test.each([
  undefined,
  'null',
  'http://app.example.com',
  `${app}:8443`,
  `${app}.test`,
  'https://example.org',
  'https://notexample.org',
  'http://a.example.org',
  'https://a.test/.example.org',
  'https://*.example.org',
])('%s is granted nothing', (origin) => {
  expect(listed.headers(origin)).toEqual({ vary: 'origin' });
  expect(listed.preflight(origin, ['GET'], 'x-a')).toEqual({ vary: 'origin' });
});

test('a preflight allows the headers that were asked for', () => {
  expect(listed.preflight(app, ['GET', 'POST'], 'Authorization,X-Trace')).toEqual({
    vary: 'origin, access-control-request-headers',
    'access-control-allow-origin': app,
    'access-control-allow-methods': 'GET, POST',
    'access-control-allow-headers': 'authorization, x-trace',
    'access-control-max-age': '600',
  });
});

test('headers, expose, credentials and maxAge each show in the answer', () => {
  const strict = cors({ origins: [app], headers: ['X-A'], expose: ['X-Total'], credentials: true, maxAge: '1h' });
  expect(strict.preflight(app, ['GET'], 'x-b')).toMatchObject({
    'access-control-allow-headers': 'authorization, content-type, x-a',
    'access-control-allow-credentials': 'true',
    'access-control-max-age': '3600',
  });
  expect(strict.headers(app)['access-control-expose-headers']).toMatch(/etag.*x-total/);
});

test('* gives every request the same answer, so it needs no vary', () => {
  const open = cors({ origins: ['*'] });
  expect(open.headers(undefined)).toEqual(open.headers(app));
  expect(open.headers(app)['access-control-allow-origin']).toBe('*');
  expect(open.headers(app).vary).toBeUndefined();
});

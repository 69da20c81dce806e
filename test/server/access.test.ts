import { statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startIssuer } from '../access/issuer.ts';
import { adminToken, serve } from '../harness.ts';

const project = {
  '.env': 'ANA=the-token-that-ana-uses\nBEN=the-token-that-ben-uses',
  'flow.config.yaml': `users:
  ana: { roles: [buyers], token: "\${{ secrets.ANA }}" }
  ben: { token: "\${{ secrets.BEN }}" }\n`,
  'apis/a.yaml': `
    mcp: true
    cors: { origins: ["https://app.example.com"] }
    endpoints:
      GET /me: { respond: { body: "\${{ request.user }}" } }
      POST /buy:
        security: { roles: [buyers] }
        body: { schema: { required: [code] } }
        respond: {}
      GET /unwritten:
      GET /limited: { security: public, rateLimit: { requests: 2, per: 1h }, respond: {} }`,
};
const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
const [ana, ben] = ['the-token-that-ana-uses', 'the-token-that-ben-uses'];
const configured = (more: string) => ({ ...project, 'flow.config.yaml': project['flow.config.yaml'] + more });

test('guarantee 1: all is closed unless public, but for the probes, and the server binds to loopback', async () => {
  const { request, url } = await serve({ 'apis/a.yaml': 'mcp: true\nendpoints: { GET /x: { respond: {} }, PUT /y: }' });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const line of ['/api/a/x', 'PUT /api/a/y', '/docs/a/openapi.json', 'POST /mcp/a']) {
    expect(await request(line), line).toMatchObject({
      json: { status: 401 },
      headers: { 'www-authenticate': expect.stringContaining('Bearer') },
    });
  }
  expect((await request('HEAD /api/a/x')).status).toBe(401);
  for (const probe of ['/healthz', '/readyz']) expect((await request(probe)).status).toBe(200);
});

test('a caller signs in in any of three ways, and is judged before its request is', async () => {
  const { request } = await serve(project);
  for (const authorization of [`Bearer ${ana}`, `fmetoken token=${ana}`, `Basic ${btoa(`ana:${ana}`)}`])
    expect((await request('/api/a/me', { headers: { authorization } })).json).toEqual({
      name: 'ana',
      roles: ['buyers'],
    });
  const buy = async (token: string) => (await request('POST /api/a/buy', { json: {}, ...bearer(token) })).json.status;
  expect(await Promise.all(['wrong', ben, ana, adminToken].map(buy))).toEqual([401, 403, 400, 400]);
});

test('guessing is throttled, and a right token still signs in', async () => {
  const { request } = await serve(project);
  for (let guess = 0; guess < 20; guess++) await request('/api/a/me', bearer(`guess-${guess}`));
  expect(await request('/api/a/me', bearer('another'))).toMatchObject({
    json: { status: 429 },
    headers: { 'retry-after': expect.stringMatching(/^\d+$/) },
  });
  expect((await request('/api/a/me', bearer(ana))).status).toBe(200);
});

test('a rate limit counts each caller alone, and believes only a trusted proxy', async () => {
  const { request, edit } = await serve(project);
  const from = (address: string) => request('/api/a/limited', { headers: { 'x-forwarded-for': address } });
  expect((await from('192.0.2.1')).headers).toMatchObject({ 'ratelimit-limit': '2', 'ratelimit-remaining': '1' });
  await from('192.0.2.2');
  expect(await from('192.0.2.3')).toMatchObject({
    json: { status: 429 },
    headers: { 'retry-after': expect.any(String) },
  });
  expect((await request('/api/a/limited', bearer(ana))).status).toBe(200);

  await edit(configured('server: { trustProxy: [loopback] }'));
  const statuses = [];
  for (const address of ['192.0.2.1', '192.0.2.1', '192.0.2.9, 192.0.2.1', '192.0.2.2'])
    statuses.push((await from(address)).status);
  expect(statuses).toEqual([200, 200, 429, 200]);
  expect((await request('/api/a/limited')).status).toBe(429);
});

test('a listed origin passes its preflight without a credential, and may read refusals too', async () => {
  const { request } = await serve(project);
  const origin = 'https://app.example.com';
  const asking = { 'access-control-request-method': 'POST', 'access-control-request-headers': 'authorization' };
  expect(await request('OPTIONS /api/a/buy', { headers: { origin, ...asking } })).toMatchObject({
    status: 204,
    headers: {
      'access-control-allow-origin': origin,
      'access-control-allow-methods': 'POST',
      'access-control-allow-headers': 'authorization',
    },
  });
  for (const path of ['limited', 'me', 'nowhere']) {
    const { headers } = await request(`/api/a/${path}`, { headers: { origin } });
    expect(headers).toMatchObject({ 'access-control-allow-origin': origin, vary: 'origin' });
  }
  for (const line of ['OPTIONS /api/a/buy', '/api/a/limited']) {
    const { headers } = await request(line, { headers: { origin: 'https://other.example.com', ...asking } });
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  }
});

test("an OIDC issuer's tokens sign in with their roles, and its outage is a 503", async () => {
  const issuer = await startIssuer();
  onTestFinished(issuer.close);
  const files = configured(`oidc: { issuer: "${issuer.url}", audience: millrace, rolesClaim: groups }`);
  const { request } = await serve(files);
  const buy = async (claims) =>
    (await request('POST /api/a/buy', { json: { code: 1 }, ...bearer(await issuer.sign(claims)) })).status;
  const groups = ['buyers'];
  const claims = [{ groups }, {}, { groups, aud: 'other' }, { groups, exp: 1 }];
  expect(await Promise.all(claims.map(buy))).toEqual([200, 403, 401, 401]);

  issuer.down = true;
  const later = await serve(files);
  expect(await later.request('/api/a/me', bearer(await issuer.sign()))).toMatchObject({
    json: { status: 503 },
    headers: { 'retry-after': expect.any(String) },
  });
  expect((await later.request('/api/a/me', bearer(ana))).status).toBe(200);
});

test("with no admin, a token is kept for its owner's eyes, until there is one", async () => {
  const { request, read, path, output, edit } = await serve(project, {
    variables: { MILLRACE_ADMIN_TOKEN: undefined },
  });
  const token = read('.flow/admin-token').trim();
  expect(statSync(path('.flow/admin-token')).mode & 0o777).toBe(0o600);
  expect(output()).toContain(path('.flow/admin-token'));
  expect((await request('/api/a/me', bearer(token))).json.roles).toEqual(['admin']);
  expect(output()).not.toContain(token);
  await edit({ 'flow.config.yaml': project['flow.config.yaml'].replace('[buyers]', '[buyers, admin]') });
  expect((await request('/api/a/me', bearer(token))).status).toBe(401);
});

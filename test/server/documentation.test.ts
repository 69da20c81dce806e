import { expect, test } from 'vitest';
import { asAdmin, serve } from '../harness.ts';

const asAna = { authorization: 'Bearer the-token-of-ana-the-buyer' };

function start(config = '') {
  const files = {
    'flow.config.yaml': `users: { ana: { roles: [buyers], token: "\${{ secrets.ANA }}" } }\n${config}`,
    'apis/shop.yaml': `
      schemas: { Ledger: { type: object } }
      endpoints:
        GET /ping: { security: public, respond: {} }
        GET /stock: { security: { roles: [buyers] }, respond: {} }
        GET /books: { security: { roles: [admin] }, respond: {}, responses: { 200: { schema: Ledger } } }`,
    'apis/vault.yaml': `
      title: The vault
      security: { roles: [admin] }
      endpoints: { GET /gold: { respond: {} } }`,
  };
  return serve(files, { variables: { ANA: asAna.authorization.slice('Bearer '.length) } });
}

test('guarantee 2: the spec shows a caller only what that caller may call', async () => {
  const { request } = await start();
  const spec = (headers?) => request('/docs/shop/openapi.json', { headers });
  const [admin, ana, anonymous] = [await spec(asAdmin), await spec(asAna), await spec()];
  expect(Object.keys(admin.json.paths)).toEqual(['/ping', '/stock', '/books']);
  expect(Object.keys(ana.json.paths)).toEqual(['/ping', '/stock']);
  expect(Object.keys(anonymous.json.paths)).toEqual(['/ping']);
  expect(ana.text).not.toContain('Ledger');
  expect(ana.headers['cache-control']).toBe('private');
  for (const { headers } of [ana, anonymous]) expect(headers.vary).toContain('authorization');
});

test('the spec is refused to a wrong credential, and to a caller who may call nothing', async () => {
  const { request } = await start();
  const anonymous = await request('/docs/vault/openapi.json');
  expect(anonymous.status).toBe(401);
  expect(anonymous.headers['www-authenticate']).toMatch(/Bearer.*Basic/);
  expect((await request('/docs/vault/openapi.json', { headers: asAna })).status).toBe(403);
  expect((await request('/docs/shop/openapi.json', { headers: { authorization: 'Bearer no' } })).status).toBe(401);
});

test('the spec names the server that served it, unless server.url is set', async () => {
  const serverOf = async ({ request }) => (await request('/docs/shop/openapi.json')).json.servers[0].url;
  const behindProxy = 'https://proxy.example.com/flow/docs/shop/openapi.json';
  expect(new URL(await serverOf(await start()), behindProxy).href).toBe('https://proxy.example.com/flow/api/shop');
  const named = await start('server: { url: "https://flow.example.com/a" }');
  expect(await serverOf(named)).toBe('https://flow.example.com/a/api/shop');
  const policy = (await named.request('/docs/shop')).headers['content-security-policy'];
  expect(policy).toContain("connect-src 'self' https://flow.example.com;");
});

test('the spec follows an edit', async () => {
  const { request, edit } = await start();
  await request('/docs/shop/openapi.json');
  await edit({ 'apis/shop.yaml': 'endpoints: { GET /ping: { respond: {} } }' });
  expect((await request('/docs/shop/openapi.json')).status).toBe(401);
});

test("a closed API's page holds nothing of it, and challenges without a browser dialog", async () => {
  const { request } = await start();
  const [open, closed] = [await request('/docs/shop'), await request('/docs/vault')];
  expect([open.status, closed.status]).toEqual([200, 401]);
  expect(closed.text).toBe(open.text);
  expect(closed.headers['content-type']).toContain('text/html');
  expect(closed.headers['www-authenticate']).toBe('Bearer realm="millrace"');
  expect(closed.headers['content-security-policy']).toMatch(/^default-src 'none'(?!.*unsafe)/);
});

test('assets are local, compressed and kept for good', async () => {
  const { request } = await start();
  const paths = (await request('/docs/shop')).text.match(/(?<=(?:src|href)=")(?!data:)[^"]+/g);
  expect(paths).toHaveLength(4);
  for (const path of paths) {
    const { status, headers, text } = await request(`/docs/${path}`);
    expect(status).toBe(200);
    expect(headers['cache-control']).toContain('immutable');
    if (text.length > 2000) expect(headers['content-encoding']).toBe('gzip');
  }
});

test('a trailing slash leads to the page, and other paths to nothing', async () => {
  const { request } = await start();
  expect((await request('/docs/shop/', { redirect: 'manual' })).headers.location).toBe('../shop');
  for (const path of ['', 'nope', 'nope/openapi.json', 'shop/other', '_assets/package.json']) {
    expect((await request(`/docs/${path}`)).status).toBe(404);
  }
});

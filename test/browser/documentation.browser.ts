import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../harness.ts';
import { useChromium } from './chromium.ts';

const open = useChromium();
const token = 'the-token-of-ana-the-buyer';

const files = {
  'flow.config.yaml': 'users: { ana: { roles: [buyers], token: "${{ secrets.ANA }}" } }',
  'apis/shop.yaml': `
    title: Shop
    security: public
    schemas:
      Item: { type: object, properties: { code: { type: string, examples: [KB-01] } } }
    endpoints:
      POST /items:
        body: { schema: Item }
        respond: { body: "added \${{ request.body.code }}" }`,
  'apis/vault.yaml': `
    title: Vault
    endpoints:
      GET /me:
        respond: { body: "hello \${{ request.user.name }}" }`,
};

const start = (more = {}) => serve({ ...files, ...more }, { variables: { ANA: token } });

async function tryIt(page) {
  await page.locator('.opblock-summary-control').click();
  await page.getByRole('button', { name: 'Try it out' }).click();
  await page.getByRole('button', { name: 'Execute' }).click();
  return page.locator('.live-responses-table .response-col_description pre').first().innerText();
}

async function signIn(page, fields) {
  for (const [name, value] of Object.entries(fields)) await page.getByPlaceholder(name).fill(value);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

test('"try it" works behind a path prefix, and no request goes anywhere else', async () => {
  const { url } = await start();
  const proxy = createServer((incoming, outgoing) => {
    if (!incoming.url.startsWith('/flow/')) return void outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(url + incoming.url.slice('/flow'.length), { method, headers }, relay));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const prefix = `http://127.0.0.1:${proxy.address().port}/flow`;

  const { page, responses, faults } = await open(`${prefix}/docs/shop/`);
  expect(await tryIt(page)).toBe('added KB-01');
  const urls = responses.map((response) => response.url());
  expect(urls).toContain(`${prefix}/api/shop/items`);
  expect(urls.filter((url) => !url.startsWith(prefix) && !url.startsWith('data:'))).toEqual([]);
  expect(faults).toEqual([]);
});

test('a token opens a closed API, is sent by "try it", and is kept nowhere', async () => {
  const { page, responses, faults } = await open(`${(await start()).url}/docs/vault`);
  await page.getByText('This API is closed').waitFor();
  await signIn(page, { Token: 'wrong' });
  await page.getByText('the credential is not valid').waitFor();
  await signIn(page, { Token: token });
  expect(await tryIt(page)).toBe('hello ana');

  expect(responses.map((response) => response.headers()['www-authenticate']).join()).not.toContain('Basic');
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie, location]));
  expect(stored + (await page.content())).not.toContain(token);
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByText('This API is closed').waitFor();
  expect(await page.content()).not.toContain('Vault');
  expect(faults).toEqual([]);
});

test('a user and password open a closed API', async () => {
  const { page } = await open(`${(await start()).url}/docs/vault`);
  await page.getByLabel('Sign in with').selectOption('password');
  await signIn(page, { User: 'ana', Password: token });
  expect(await tryIt(page)).toBe('hello ana');
});

test('"try it" calls server.url where that is set', async () => {
  const target = await start({ 'apis/shop.yaml': `${files['apis/shop.yaml']}\n    cors: { origins: ["*"] }` });
  const { url } = await start({ 'flow.config.yaml': `server: { url: "${target.url}" }` });
  const { page, responses } = await open(`${url}/docs/shop`);
  expect(await tryIt(page)).toBe('added KB-01');
  expect(responses.map((response) => response.url())).toContain(`${target.url}/api/shop/items`);
});

test('markup in titles and descriptions does not run', async () => {
  const markup = '</title><script>window.ran = 1</script><img src="x" onerror="window.ran = 1"> [a](javascript:ran=1)';
  const endpoint = { summary: markup, description: markup, respond: { body: markup } };
  const api = { title: markup, description: markup, security: 'public', endpoints: { 'GET /a': endpoint } };
  const { page } = await open(`${(await start({ 'apis/shop.yaml': JSON.stringify(api) })).url}/docs/shop`);
  expect(await tryIt(page)).toBe(markup);
  expect(await page.title()).toBe(markup);
  expect(await page.locator('main :is(script, [onerror], [href^="javascript"])').count()).toBe(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { asAdmin, serve } from '../harness.ts';
import { operate } from './fixtures.ts';

const variables = { HOOK: 'a-secret-for-the-hooks', VIC: 'the-token-of-a-viewer-in-the-tests' };
const files = {
  'flow.config.yaml': `
    users:
      vic: { roles: [viewer], token: "\${{ secrets.VIC }}" }
    connections:
      github: { type: webhook, scheme: github, secret: "\${{ secrets.HOOK }}" }
      stripe: { type: webhook, scheme: stripe, secret: "\${{ secrets.HOOK }}" }
      plain: { type: webhook, encoding: base64, secret: "\${{ secrets.HOOK }}" }`,
  'automations/a.yaml': `
    triggers:
      closed: { webhook: }
      open: { webhook: { security: public, id: "\${{ body.key }}" } }
      github: { webhook: { connection: github } }
      stripe: { webhook: { connection: stripe } }
      plain: { webhook: { connection: plain } }
      nightly: { schedule: { cron: "0 2 1 1 *", timezone: Europe/Berlin } }
    actions:
      show:
        from: closed
        steps:
          - log: \${{ toJson([closed.body, closed.query, closed.headers.authorization]) }}`,
};
const json = { id: 'evt_1' };
const sign = (prefix, encoding) =>
  createHmac('sha256', variables.HOOK)
    .update(prefix + JSON.stringify(json))
    .digest(encoding);
const asViewer = { authorization: `Bearer ${variables.VIC}` };

test('a webhook needs an operator, and its message holds the body and the query but no credential', async () => {
  const server = await serve(files, { variables });
  const post = (headers, more = { json }) => server.request('POST /hooks/a/closed?x=1', { headers, ...more });
  expect([(await post({})).status, (await post(asViewer)).status]).toEqual([401, 403]);
  expect((await post({ ...asAdmin, 'content-type': 'application/json' }, { body: '{' })).status).toBe(400);
  expect((await server.request('POST /hooks/a/nightly', { headers: asAdmin })).status).toBe(404);
  const a = operate(server, 'a');
  const run = await a.ended((await post(asAdmin)).json.run);
  expect(await a.logOf(run.jobs[0])).toEqual(['[{"id":"evt_1"},{"x":"1"},null]']);
});

test('each scheme takes its own signature and refuses a wrong, missing or old one', async () => {
  const server = await serve(files, { variables });
  const status = async (hook, headers) => (await server.request(`POST /hooks/a/${hook}`, { headers, json })).status;
  const stripe = (time) => ({ 'stripe-signature': `t=${time},v1=00,v1=${sign(`${time}.`, 'hex')}` });
  const now = Math.floor(Date.now() / 1000);
  expect(await status('github', { 'x-hub-signature-256': `sha256=${sign('', 'hex')}` })).toBe(202);
  expect(await status('github', { 'x-hub-signature-256': `sha256=${sign('x', 'hex')}` })).toBe(401);
  expect(await status('plain', { 'x-signature': sign('', 'base64') })).toBe(202);
  expect(await status('plain', asAdmin)).toBe(401);
  expect(await status('stripe', stripe(now - 3600))).toBe(401);
  expect([await status('stripe', stripe(now)), await status('stripe', stripe(now + 1))]).toEqual([202, 200]);
});

test('a repeated delivery id counts once, at the same moment and after a restart', async () => {
  const first = await serve(files, { variables });
  const post = (server, body = { key: 7 }) => server.request('POST /hooks/a/open', { json: body });
  const answers = await Promise.all([post(first), post(first), post(first)]);
  await first.server.stop();
  const second = await serve(first, { variables });
  answers.push(await post(second));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 202]);
  expect(new Set(answers.map(({ json }) => json.run)).size).toBe(1);
  expect([(await post(second, {})).status, (await post(second, {})).status]).toEqual([202, 202]);
});

test('a viewer sees automations and their ticks, and only an operator stops or fires one', async () => {
  const server = await serve(files, { variables });
  const a = operate(server, 'a');
  const asked = (line) => server.request(line.replace('/', '/fmeapiv4/automations/'), { headers: asViewer });
  const { triggers } = (await asked('GET /a')).json;
  expect(triggers.at(-1).nextTicks).toEqual(Array(5).fill(expect.stringMatching(/-01-01T01:00:00/)));
  for (const line of ['POST /a/stop', 'POST /a/triggers/open', 'GET /a/log'])
    expect((await asked(line)).status).toBe(403);
  await a.own('POST', '/stop');
  expect((await a.call('GET', '/automations')).json.items).toMatchObject([{ name: 'a', status: 'stopped' }]);
  expect((await server.request('POST /hooks/a/open')).status).toBe(409);
  expect((await a.ended(await a.fire('nightly'))).status).toBe('success');
  for (const path of ['/runs/nonsense', '/runs/%20']) expect((await a.own('GET', path)).status).toBe(404);
  expect((await a.call('GET', '/openapi.json')).json.paths).toHaveProperty(['/jobs/{id}/retry']);
});

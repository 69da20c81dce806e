import { expect, test } from 'vitest';
import { makeProject, serve } from '../harness.ts';

test('what token prints signs a user in, by token or by password', async () => {
  const { cli } = makeProject();
  const { token, tokenHash } = JSON.parse(cli(['token', '--json']).stdout);
  const line = cli(['token', '--password'], { input: 'größe: 12\n' }).stdout;
  const { request } = await serve({
    'flow.config.yaml': `users:\n  ana:\n    tokenHash: ${tokenHash}\n    ${line}`,
    'apis/a.yaml': 'endpoints: { GET /x: { respond: {} } }',
  });
  const basic = (password: string) => `Basic ${Buffer.from(`ana:${password}`).toString('base64')}`;
  const status = async (authorization: string) => (await request('/api/a/x', { headers: { authorization } })).status;
  const credentials = [`Bearer ${token}`, basic('größe: 12'), `Bearer ${tokenHash}`, basic('other')];
  expect(await Promise.all(credentials.map(status))).toEqual([200, 200, 401, 401]);
});

test('an empty password is wrong usage', () => {
  expect(makeProject().cli(['token', '--password'], { input: '\n' })).toMatchObject({ status: 2, stdout: '' });
});

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve, spawnServer } from '../harness.ts';

const api = 'endpoints: { GET /me: { respond: { body: "${{ request.user.name }}" } } }';
const users = (...names: string[]) =>
  `users:\n${names.map((name) => `  ${name}: { token: "\${{ secrets.${name.toUpperCase()} }}" }\n`).join('')}`;

async function start(files, variables = {}) {
  const served = await serve({ 'apis/a.yaml': api, ...files }, { variables });
  async function who(token: string) {
    const { status, text } = await served.request('/api/a/me', { headers: { authorization: `Bearer ${token}` } });
    return status === 200 ? text : status;
  }
  return { ...served, who };
}

test('a secret comes from its variable, its file or .env, and a missing one is reported', async () => {
  const { who, output } = await start(
    { 'flow.config.yaml': users('ana', 'ben', 'cy', 'di'), '.env': 'ANA=outranked\nCY="cy token"', ben: 'ben-token\n' },
    { ANA: 'ana-token', BEN_FILE: 'ben' },
  );
  const tokens = ['ana-token', 'ben-token', 'outranked', 'null', 'undefined'];
  expect(await Promise.all(tokens.map(who))).toEqual(['ana', 'ben', 401, 401, 401]);
  expect(output().match(/the secret \w+ is missing/g)).toEqual(['the secret DI is missing']);
});

test('guarantee 5: a removal or a rotation takes effect even while another file is broken', async () => {
  const { who, write, server } = await start(
    { 'flow.config.yaml': users('ana', 'ben', 'cy'), '.env': 'ANA=ana-1\nBEN=ben-1', cy: 'cy-1' },
    { CY_FILE: 'cy' },
  );
  expect([await who('ana-1'), await who('ben-1'), await who('cy-1')]).toEqual(['ana', 'ben', 'cy']);
  write({ 'apis/broken.yaml': 'endpoints: [' });
  await expect.poll(() => server.reconciler.problems).not.toEqual([]);
  write({ 'flow.config.yaml': users('ben', 'cy') });
  await expect.poll(() => who('ana-1')).toBe(401);
  write({ '.env': 'BEN=ben-2', cy: 'cy-2' });
  await expect.poll(() => who('ben-1')).toBe(401);
  expect([await who('ben-2'), await who('cy-1'), await who('cy-2')]).toEqual(['ben', 401, 'cy']);
});

test('guarantee 6: a planted secret is in no log, error, document, command output or stored file', async () => {
  const secret = 'planted-"secret"-8d1f0c7a';
  const env = { ANA: secret };
  const { request, child, exited, output, cli, root, path } = await spawnServer(
    {
      'flow.config.yaml': `${users('ana')}vars: { key: "\${{ secrets.ANA }}" }`,
      'apis/a.yaml': 'endpoints: { POST /x: { workspace: t/leak } }',
      'workspaces/t/leak.yaml': `
        steps:
          - log: The key is \${{ vars.key }}
          - log: \${{ toJson(vars) }}
          - set: { n: "\${{ number(vars.key) }}" }`,
    },
    { env },
  );
  const headers = { authorization: `Basic ${btoa(`ana:${secret}`)}` };
  const failed = await request(`POST /api/a/x?key=${secret}`, { headers, json: { secret } });
  expect(failed.status).toBe(500);
  const document = await request('/docs/a/openapi.json', { headers });
  child.kill('SIGTERM');
  await exited;
  expect(output()).toContain('The key is ***');
  const commands = [['check'], ['export', 'a'], ['run', 't/leak']].map((args) => cli(args, { env }));
  const stored = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(path(name)).isFile())
    .map((name) => readFileSync(path(name), 'latin1'));
  for (const place of [failed, document, output(), ...commands, ...stored])
    expect(JSON.stringify(place)).not.toContain('8d1f0c7a');
});

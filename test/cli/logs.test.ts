import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { asAdmin, command, dedent, spawnServer } from '../harness.ts';
import { files, variables } from '../management/project.ts';

function follow(root, args) {
  const child = spawn(process.execPath, [command, '-C', root, 'logs', ...args]);
  onTestFinished(() => void child.kill());
  const seen = { text: '', exited: once(child, 'close') };
  child.stdout.on('data', (chunk) => (seen.text += chunk));
  return seen;
}

test('logs follows a job to its end, and reads it from the store later', async () => {
  const { request, cli, root, write, child, exited } = await spawnServer(files, { env: variables });
  const json = { repository: 'shop', workspace: 'greet', publishedParameters: { name: 'A\u001bna' }, queue: 'parked' };
  await request('POST /fmeapiv4/jobs', { json, headers: asAdmin });
  const seen = follow(root, ['1']);
  write({ 'flow.config.yaml': dedent(files['flow.config.yaml']).replace('absent', 'big') });
  expect(await seen.exited).toEqual([0, null]);
  expect(seen.text.match(/Hello A\\x1bna/g)).toHaveLength(2);
  child.kill();
  await exited;
  expect(cli(['logs', '1'])).toMatchObject({ stdout: seen.text, stderr: 'job 1 ended: success\n' });
  expect(cli(['logs', '9'])).toMatchObject({ status: 1, stderr: 'error: there is no job 9\n' });
}, 120_000);

test("logs --follow prints one API's lines as they come", async () => {
  const { request, root } = await spawnServer(files, { env: variables });
  const seen = follow(root, ['--api', 'ping', '--follow']);
  for (const count of [1, 2]) {
    for (const path of ['/api/shop/later', '/api/ping/']) await request(path);
    await expect.poll(() => seen.text.match(/ping: 200 GET/g)?.length, { timeout: 60_000 }).toBe(count);
  }
  expect(seen.text).not.toContain('shop');
}, 120_000);

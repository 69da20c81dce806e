import { expect, test } from 'vitest';
import { adminToken, asAdmin, makeProject, spawnServer } from '../harness.ts';
import { files, variables } from '../management/project.ts';

test('jobs lists the history through the local server, through --url, and from the store', async () => {
  const { request, cli, url, child, exited } = await spawnServer(files, { env: variables });
  for (const workspace of ['greet', 'refuse']) {
    const json = { repository: 'shop', workspace, publishedParameters: { name: 'Ana' } };
    await request('POST /fmeapiv4/jobs/sync', { json, headers: asAdmin });
  }
  expect(cli(['jobs']).stdout).toMatch(/^ID +STATUS.*\n2 +failure +shop\/refuse.*\n1 +success +shop\/greet.*\n$/);
  const query = ['jobs', '--json', '--status', 'success', '--workspace', 'shop/greet'];
  const remote = JSON.parse(cli([...query, '--url', url], { env: { MILLRACE_ADMIN_TOKEN: adminToken } }).stdout);
  expect(remote).toMatchObject({ items: [{ id: 1 }], totalCount: 1 });
  const refused = cli(['jobs', '--url', url], { env: { MILLRACE_ADMIN_TOKEN: '', MILLRACE_TOKEN: 'wrong' } });
  expect(refused).toMatchObject({ status: 1, stderr: 'error: the credential is not valid\n' });
  child.kill();
  await exited;
  expect(JSON.parse(cli(query).stdout)).toEqual(remote);
}, 120_000);

test('jobs says when there is no store, and refuses wrong options', () => {
  const { cli } = makeProject(files);
  expect(cli(['jobs'])).toMatchObject({ status: 1, stderr: expect.stringContaining('there is no store') });
  expect(cli(['jobs', '--status', 'sucess'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"success"'),
  });
  expect(cli(['jobs', '--limit', 'all']).status).toBe(2);
}, 120_000);

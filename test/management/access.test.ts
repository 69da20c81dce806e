import { expect, test } from 'vitest';
import { listJobs } from '../../src/management/operations/history.ts';
import { rootCalls } from '../../src/management/rest/server.ts';
import { V3, v3Calls } from '../../src/management/rest/v3.ts';
import { V4, v4Calls } from '../../src/management/rest/v4.ts';
import { as, manageable } from './project.ts';

const calls = Object.entries({ [V4]: v4Calls, [V3]: v3Calls, '': rootCalls }).flatMap(([prefix, list]) =>
  list.map(({ route }) => `${route.method} ${prefix}${route.path.replace(/\{\w+\}/g, '1')}`),
);

test('guarantee 1: only the health checks are open, and being signed in gives nothing', async () => {
  const { request } = await manageable();
  for (const line of [...calls, 'GET /fmeapiv4/unknown']) {
    const [anonymous, signedIn] = [await request(line), await request(line, { headers: as('buyer') })];
    const isOpen = line.includes('/healthcheck');
    expect([line, anonymous.status, signedIn.status]).toEqual([line, ...(isOpen ? [200, 200] : [401, 403])]);
    if (isOpen) continue;
    expect(anonymous.json).toEqual({ message: 'this needs a credential', details: {} });
    expect(anonymous.headers['www-authenticate']).toContain('Bearer');
  }
});

test('a viewer changes nothing, and only an admin removes files', async () => {
  const { request, v4 } = await manageable();
  for (const line of calls.filter((call) => !call.startsWith('GET'))) {
    expect([line, (await request(line, { headers: as('viewer') })).status]).toEqual([line, 403]);
  }
  expect((await v4('DELETE /resources/connections/data/item?path=a', { role: 'operator' })).status).toBe(403);
});

test("guarantee 4: a viewer sees a job's metadata, never its parameters, message or log", async () => {
  const { request, run, v4 } = await manageable();
  const { id } = await run('refuse', { name: 'Confidential' });
  expect(id).toBe(1);
  await request('/api/shop/items/Confidential');
  for (const line of calls.filter((call) => call.startsWith('GET'))) {
    expect((await request(line, { headers: as('viewer') })).text, line).not.toContain('Confidential');
  }
  expect((await v4('/jobs/1', { role: 'viewer' })).json).toMatchObject({ status: 'failure', failedStep: 'fail' });
  for (const path of ['/jobs/1/log', '/jobs/1/result', '/logs', '/resources/connections/data/download?path=a']) {
    expect((await v4(path, { role: 'viewer' })).status).toBe(403);
  }
  expect((await v4('/jobs/1', { role: 'operator' })).json.publishedParameters).toEqual({ name: 'Confidential' });
});

test('an operation checks the role itself', () => {
  expect(() => listJobs({ user: { name: 'bo', roles: ['buyer'] } }, {})).toThrow('this needs the role viewer');
});

test('a page of another site cannot use a credential that the browser remembers', async () => {
  const { v4 } = await manageable();
  expect((await v4('DELETE /apis/shop/cache', { headers: { 'sec-fetch-site': 'cross-site' } })).status).toBe(403);
  expect((await v4('DELETE /apis/shop/cache', { headers: { 'sec-fetch-site': 'same-origin' } })).status).toBe(204);
});

test('an unknown path gets 404, and a wrong method 405', async () => {
  const { v4 } = await manageable();
  expect(await v4('/nothing')).toMatchObject({ status: 404, json: { details: {} } });
  expect(await v4('PUT /jobs')).toMatchObject({ status: 405, headers: { allow: 'GET, POST' } });
});

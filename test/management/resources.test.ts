import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { expect, test } from 'vitest';
import { as, manageable } from './project.ts';

const DATA = '/resources/connections/data';

function form(files) {
  const body = new FormData();
  for (const [name, content] of Object.entries(files)) body.append('files', new Blob([content]), name);
  return { body };
}

test('files are uploaded, listed, downloaded in a sandbox and removed', async () => {
  const { v4 } = await manageable();
  const names = async (path) => (await v4(`${DATA}/info?path=${path}`)).json.contents.map(({ name }) => name);
  expect(await names('/')).toEqual([]);
  const sent = await v4(`POST ${DATA}/upload?path=/in`, form({ 'é.html': '<b>x</b>', 'a.csv': 'a\n1\n' }));
  expect(sent.json.items).toMatchObject([{ path: 'data/in/é.html', size: 8 }, { path: 'data/in/a.csv' }]);
  expect(await names('in')).toEqual(['a.csv', 'é.html']);
  expect(await v4(`${DATA}/download?path=/in/é.html`)).toMatchObject({
    text: '<b>x</b>',
    headers: { 'content-security-policy': 'sandbox', 'content-disposition': expect.stringMatching(/^attachment/) },
  });
  expect((await v4(`DELETE ${DATA}/item?path=in`)).status).toBe(409);
  expect((await v4(`DELETE ${DATA}/item?path=in/a.csv`)).status).toBe(204);
  expect((await v4(`${DATA}/download?path=in/a.csv`)).status).toBe(404);
});

test('an upload replaces a file only when told to, and a refused one leaves nothing', async () => {
  const { v4, read, path } = await manageable({ 'data/a.txt': 'old' });
  expect((await v4(`POST ${DATA}/upload`, form({ 'b.txt': 'new', 'a.txt': 'new' }))).status).toBe(409);
  const headers = { 'content-type': 'multipart/form-data; boundary=x' };
  const body = '--x\r\nContent-Disposition: form-data; name="files"; filename="c.txt"\r\n\r\nhalf';
  expect((await v4(`POST ${DATA}/upload`, { headers, body })).status).toBe(400);
  expect((await v4(`POST ${DATA}/upload`, form({ big: 'x'.repeat(1_100_000) }))).status).toBe(413);
  expect((await v4(`POST ${DATA}/upload`, { json: {} })).status).toBe(415);
  expect(readdirSync(path('data'))).toEqual(['a.txt']);
  expect((await v4(`POST ${DATA}/upload?overwrite=True`, form({ 'a.txt': 'new' }))).status).toBe(200);
  expect(read('data/a.txt')).toBe('new');
});

test('an upload is not seen while it arrives, and leaves nothing if its sender goes', async () => {
  const { v4, url, path } = await manageable({ 'data/a.txt': '' });
  const headers = { ...as('admin'), 'content-type': 'multipart/form-data; boundary=x' };
  const sending = httpRequest(`${url}/fmeapiv4${DATA}/upload`, { method: 'POST', headers }).on('error', () => {});
  sending.write('--x\r\nContent-Disposition: form-data; name="files"; filename="c.txt"\r\n\r\nthe first half');
  sending.write('x'.repeat(10_000));
  await expect.poll(() => readdirSync(path('data')), { timeout: 20_000 }).toHaveLength(2);
  expect((await v4(`${DATA}/info`)).json.contents).toMatchObject([{ name: 'a.txt' }]);
  sending.destroy();
  await expect.poll(() => readdirSync(path('data')), { timeout: 20_000 }).toEqual(['a.txt']);
});

test('resources can be read but not changed', async () => {
  const { v4 } = await manageable();
  const at = '/resources/connections/resources';
  expect((await v4(`${at}/info`)).json.contents).toMatchObject([{ name: 'tables', type: 'folder' }]);
  expect((await v4(`${at}/download?path=tables/items.csv`)).text).toBe('code\nA\nB\n');
  expect((await v4(`POST ${at}/upload`, form({ 'a.txt': '' }))).status).toBe(403);
  expect((await v4(`DELETE ${at}/item?path=tables/items.csv`)).status).toBe(403);
});

test('guarantee 7: neither a path nor a file parameter leaves its folder', async () => {
  const { v4, path } = await manageable({ 'private.csv': 'a\n1\n', 'data/.env': 'A=1', 'data/a.csv': 'a\n1\n' });
  symlinkSync(path('private.csv'), path('data/out.csv'));
  symlinkSync(path('data/a.csv'), path('data/in.csv'));
  const run = (source) =>
    v4('POST /jobs/sync', { json: { repository: 'files', workspace: 'count', publishedParameters: { source } } });
  for (const name of ['../private.csv', 'out.csv', '.env']) {
    expect((await v4(`${DATA}/download?path=${name}`)).status).toBe(400);
    expect((await v4(`DELETE ${DATA}/item?path=${name}`)).status).toBe(400);
  }
  for (const source of ['data/../private.csv', 'data/out.csv', 'data/.env', path('private.csv'), 'data', 'data/none']) {
    expect(Object.keys((await run(source)).json.details)).toEqual(['publishedParameters.source']);
  }
  expect((await v4(`POST ${DATA}/upload?path=..`, form({ 'a.txt': '' }))).status).toBe(400);
  expect((await v4('/resources/connections/.flow/info')).status).toBe(404);
  expect((await v4(`${DATA}/info`)).json.contents.map(({ name }) => name)).toEqual(['a.csv', 'in.csv']);
  expect((await run('resources/tables/items.csv')).json).toMatchObject({ status: 'success', featureOutputCount: 2 });
  await v4(`DELETE ${DATA}/item?path=in.csv`);
  expect([existsSync(path('data/in.csv')), existsSync(path('data/a.csv'))]).toEqual([false, true]);
});

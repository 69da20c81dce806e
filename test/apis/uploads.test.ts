import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { request as open } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeProject, problemsOf, serve } from '../harness.ts';

const files = {
  'flow.config.yaml': 'limits: { body: 4KB, upload: 1MB }',
  '.env': 'KEY=private',
  'data/open.csv': 'a\n1\n',
  'elsewhere/closed.csv': 'a\nprivate\n',
  'workspaces/t/read.yaml': `
    parameters: { sheet: { type: file } }
    steps:
      - read: { path: "\${{ params.sheet }}", format: csv }`,
  'apis/a.yaml': `
    security: public
    endpoints:
      POST /form:
        body:
          contentType: multipart/form-data
          schema: { properties: { copies: { type: integer } } }
        workspace: t/read
      PUT /raw: { body: { contentType: "*/*" }, workspace: t/read }
      POST /manual:
        body: { contentType: multipart/form-data }
        respond:
          body: \${{ request.body }}
      GET /named:
        query: { name: { required: true } }
        workspace: t/read
        with:
          sheet: data/\${{ request.query.name }}`,
};

async function start() {
  const project = makeProject(files);
  const temporary = project.path('temporary');
  mkdirSync(temporary);
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(() => void vi.unstubAllEnvs());
  const served = await serve(project);
  function post(path: string, ...parts: [name: string, content: string, filename?: string][]) {
    const body = new FormData();
    for (const [name, content, filename] of parts)
      filename ? body.append(name, new Blob([content]), filename) : body.append(name, content);
    return served.request(`POST /api/a${path}`, { body });
  }
  const kept = () => readdirSync(temporary, { recursive: true, encoding: 'utf8' }).map((name) => join(temporary, name));
  return { ...served, post, kept };
}

test('an upload fills a file parameter, and is gone afterwards', async () => {
  const { post, request, kept } = await start();
  const large = `a\n${'1\n'.repeat(50_000)}`;
  expect((await post('/form', ['copies', '2'], ['sheet', large, '../größe.csv'])).json).toHaveLength(50_000);
  for (const type of ['application/octet-stream', 'text/csv'])
    expect((await request('PUT /api/a/raw', { body: 'a\n1\n', headers: { 'content-type': type } })).json).toEqual([
      { a: '1' },
    ]);
  expect((await post('/manual', ['any', 'a', 'größe.csv'])).json).toEqual({ any: 'größe.csv' });
  await expect.poll(kept).toEqual([]);
});

test('an upload that is refused, or whose run fails, leaves nothing on disk', async () => {
  const { post, request, kept } = await start();
  const sheet: [string, string, string] = ['sheet', 'a\n1\n', 'a.csv'];
  const bad = (field: string) => ({ status: 400, json: { errors: [{ field }] } });
  expect(await post('/form', sheet, ['copies', 'many'])).toMatchObject(bad('body.copies'));
  expect(await post('/form', sheet, sheet)).toMatchObject(bad('body.sheet'));
  expect(await post('/form', sheet, ['other', 'a', 'b.csv'])).toMatchObject(bad('body.other'));
  expect((await post('/form', sheet, ['note', 'x'.repeat(5000)])).json.detail).toContain('limits.body');
  expect((await post('/form', ['sheet', 'x'.repeat(1_100_000), 'a.csv'])).json.detail).toContain('limits.upload');
  expect((await post('/form', ['sheet', 'a,b\n"1', 'a.csv'])).status).toBeGreaterThanOrEqual(400);
  const unfinished = '--b\r\nContent-Disposition: form-data; name="sheet"; filename="a.csv"\r\n\r\na';
  for (const type of ['multipart/form-data', 'multipart/form-data; boundary=b'])
    expect((await request('POST /api/a/form', { body: unfinished, headers: { 'content-type': type } })).status).toBe(
      400,
    );
  await expect.poll(kept).toEqual([]);
});

test('an upload streams to disk as it comes, and is removed when its sender leaves', async () => {
  const { url, kept, output } = await start();
  const headers = { 'content-type': 'multipart/form-data; boundary=b' };
  const sending = open(`${url}/api/a/form`, { method: 'POST', headers }).on('error', () => {});
  sending.write(`--b\r\nContent-Disposition: form-data; name="sheet"; filename="a.csv"\r\n\r\n${'x'.repeat(200_000)}`);
  await expect.poll(() => kept().some((path) => statSync(path).size > 100_000)).toBe(true);
  sending.destroy();
  await expect.poll(kept).toEqual([]);
  await expect.poll(output).toContain('"status":499');
  expect(output()).not.toContain('"error"');
});

test("guarantee 7: a caller's file is an upload, and no computed path leaves its folder", async () => {
  const { post, request, path, root } = await start();
  symlinkSync(path('elsewhere'), path('data/link'));
  expect(await post('/form', ['sheet', 'data/open.csv'])).toMatchObject({
    json: { errors: [{ field: 'body.sheet' }] },
  });
  expect((await request('/api/a/named?name=open.csv')).json).toEqual([{ a: '1' }]);
  for (const name of ['../.env', '../elsewhere/closed.csv', 'link/closed.csv', '.git/config', '..\\.env']) {
    const { status, text } = await request(`/api/a/named?name=${encodeURIComponent(name)}`);
    expect(status, name).toBeGreaterThanOrEqual(400);
    expect(text).not.toMatch(new RegExp(`private|${root}`));
  }
  for (const line of ['query: { sheet: { required: true } }', 'with: { sheet: "${{ request.headers.file }}" }']) {
    const api = `endpoints:\n  GET /x:\n    workspace: t/read\n    ${line}`;
    expect(problemsOf({ ...files, 'apis/a.yaml': api }).join()).toContain('may not name a file on the server');
  }
});

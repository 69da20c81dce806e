import { expect, test } from 'vitest';
import { ServerLog } from '../../src/server/log.ts';
import { asAdmin, serve } from '../harness.ts';

test('each request is one line of JSON, without its query, body or credential, and probes are left out', async () => {
  const { request, output } = await serve({
    'apis/a.yaml': 'endpoints:\n  POST /x/{id}: { respond: { status: 201 } }',
  });
  await request('POST /api/a/x/1?key=hidden', { json: { key: 'hidden' }, headers: asAdmin });
  await request('/healthz');
  await request('/no%22where%0A');
  const common = { time: expect.any(String), level: 'info', message: 'request', ms: expect.any(Number) };
  const lines = output().trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line)).filter(({ message }) => message === 'request')).toEqual([
    { ...common, api: 'a', method: 'POST', path: '/api/a/x/1', status: 201, user: 'admin' },
    { ...common, method: 'GET', path: '/no"where\n', status: 404 },
  ]);
});

test("in a terminal, a caller's text can neither forge a line nor steer the screen", () => {
  let output = '';
  const log = new ServerLog({ write: (lines) => (output += lines) }, { isForPeople: true });
  log.request({ method: 'GET', path: '/a\n\x1b[2J' }, 404, 1.23);
  log.write('info', 'one\ntwo', { workspace: 't/w' });
  log.flush();
  expect(output.replace(/^[\d:]+ /gm, '')).toBe('404 GET /a\\x0a\\x1b[2J 1.2 ms\nt/w: one\\x0atwo\n');
});

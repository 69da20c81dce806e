import { expect, test } from 'vitest';
import { makeProject } from '../harness.ts';

const workspace = { 'workspaces/shop/getItem.yaml': 'steps: [respond: {}]' };
const broken = {
  ...workspace,
  'apis/shop.yaml': 'endpoints:\n  GET /x:\n    workspace: shop/getItme\n',
  'flow.config.yaml': 'users:\n  ana: { token: in-plain-sight }\n',
};

test('check passes a project with only warnings, and needs no secret', () => {
  const { status, stdout, stderr } = makeProject({
    ...workspace,
    'flow.config.yaml': 'users: { ana: { token: "${{ secrets.UNSET }}" } }',
    'apis/shop.yaml': 'endpoints:\n  GET /{code}: { workspace: shop/getItem }',
  }).cli(['check']);
  expect([status, stderr]).toEqual([0, '1 API, 1 endpoint, 1 workspace: 0 errors, 1 warning\n']);
  expect(stdout).toContain('warning: shop/getItem ignores the path parameter "code"');
});

test('check reports every problem in each format, exits 1, and never repeats a literal credential', () => {
  const { cli, root } = makeProject(broken);
  const message = 'unknown workspace "shop/getItme"; did you mean "shop/getItem"?';
  const [text, json, github] = ['text', 'json', 'github'].map((format) => {
    const { status, stdout } = cli(['check', '--format', format], { env: { GITHUB_WORKSPACE: root } });
    expect(status).toBe(1);
    expect(stdout).toContain('secrets.ANA_TOKEN');
    expect(stdout).not.toContain('in-plain-sight');
    return stdout;
  });
  expect(text).toContain(`apis/shop.yaml:3:16: error: ${message}\n`);
  expect(text).toContain('workspace: shop/getItme');
  expect(JSON.parse(json)).toMatchObject({
    ok: false,
    problems: [
      { file: 'apis/shop.yaml', line: 3, column: 16, severity: 'error', message },
      { file: 'flow.config.yaml' },
    ],
  });
  expect(github).toContain(`::error file=apis/shop.yaml,line=3,col=16::${message}\n`);
});

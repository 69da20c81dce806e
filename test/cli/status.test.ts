import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dedent, makeProject } from '../harness.ts';

const files = {
  'apis/shop.yaml': `
    title: Corner Shop
    owner: Purchasing
    security: public
    endpoints:
      GET /ping: { respond: {} }
      GET /new:
      GET /draft: { workspace: shop/draft, security: authenticated }
      GET /items: { workspace: shop/items, tags: [items, all], security: { roles: [buyers], users: [ana] } }
      GET /old: { workspace: shop/items, query: { q: } }`,
  'apis/yard.yaml': 'owner: Works',
  'workspaces/shop/draft.yaml': 'steps: [todo: later]',
  'workspaces/shop/items.yaml': 'steps: [call: shop/inner]',
  'workspaces/shop/inner.yaml': 'steps: [log: hello]',
  'workspaces/shop/idle.yaml': 'steps: [call: shop/idler]',
  'workspaces/shop/idler.yaml': 'steps: [log: hello]',
};

const touch = (project, name, day) => utimesSync(project.path(name), new Date(day), new Date(day));

test('each endpoint is listed with its status, and then the workspaces that none reaches', () => {
  const project = makeProject(files);
  for (const name of Object.keys(files)) touch(project, name, name.includes('draft') ? '2024-05-06' : '2024-01-02');
  expect(project.cli(['status'])).toEqual({
    status: 0,
    stderr: '',
    stdout: dedent(`
      Corner Shop 1.0.0 (/api/shop), owned by Purchasing
        ENDPOINT    STATUS           WORKSPACE   SECURITY                   TAGS        CHANGED
        GET /ping   manual           -           public                     -           2024-01-02
        GET /new    unassigned       -           public                     -           2024-01-02
        GET /draft  needs-authoring  shop/draft  authenticated              -           2024-05-06
        GET /items  assigned         shop/items  roles: buyers; users: ana  items, all  2024-01-02
        GET /old    needs-updating   shop/items  public                     -           2024-01-02

      yard 1.0.0 (/api/yard), owned by Works
        no endpoints

      Unused workspaces:
        shop/idle
        shop/idler
      `),
  });
});

test.each([
  [['--title', 'CORNER'], ['shop']],
  [['--namespace', 'Ar'], ['yard']],
  [['--owner', 'works', '--title', 'shop'], []],
])('%j selects %j', (options, namespaces) => {
  const { apis } = JSON.parse(makeProject(files).cli(['status', '--json', ...options]).stdout);
  expect(apis.map(({ namespace }) => namespace)).toEqual(namespaces);
});

test('a project with errors is still listed, and the command fails', () => {
  const project = makeProject({ ...files, 'workspaces/shop/draft.yaml': 'parameters: { id: }\nsteps: [todo: later]' });
  const { status, stdout, stderr } = project.cli(['status']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/GET \/draft +needs-updating/);
  expect(stderr).toContain('shop/draft requires the parameter "id"');
});

test('the dates stand without git', () => {
  const { status, stdout } = makeProject(files).cli(['status', '--json'], { env: { PATH: '' } });
  expect(status).toBe(0);
  expect(JSON.parse(stdout).apis[0].endpoints[0].changed).toMatch(/^\d{4}-/);
});

test('an endpoint is dated by the last commit to its own lines or its workspace', () => {
  const project = makeProject();
  const git = (args, env = {}) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: project.root,
      env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', ...env },
      stdio: 'pipe',
    });
  function commit(day, changes) {
    project.write(changes);
    git(['add', '.']);
    git(['commit', '-m', day], { GIT_COMMITTER_DATE: `${day}T12:00:00Z` });
  }
  const [old, file, work] = ['site/apis/old.yaml', 'site/apis/my shop.yaml', 'site/workspaces/shop/work.yaml'];
  const endpoint = (name) => `  GET /${name}:\n    summary: ${name}\n    tags: [${name}]\n`;
  const first = `namespace: shop\nendpoints:\n${[...'axbcde'].map(endpoint).join('')}    workspace: shop/work\n`;
  const edit = (from, to) => ({ [file]: project.read(file).replace(from, to) });
  git(['init']);
  commit('2020-01-01', { [old]: first, [work]: 'steps: [log: one]\n' });
  commit('2020-02-02', { [old]: first.replace('summary: b', 'summary: B') });
  commit('2020-03-03', { [file]: project.read(old), [old]: null });
  commit('2020-04-04', edit('    tags: [c]\n', ''));
  commit('2020-05-05', edit(endpoint('x'), ''));
  commit('2020-06-06', { ...edit('endpoints:', '# More\n# lines\nendpoints:'), [work]: 'steps: [log: two]\n' });
  project.write(edit('summary: d', 'summary: D\n    deprecated: true'));
  touch(project, file, '2021-07-07');

  const { apis } = JSON.parse(project.cli(['-C', project.path('site'), 'status', '--json']).stdout);
  expect(Object.fromEntries(apis[0].endpoints.map(({ path, changed }) => [path, changed.slice(0, 10)]))).toEqual({
    '/a': '2020-01-01',
    '/b': '2020-02-02',
    '/c': '2020-04-04',
    '/d': '2021-07-07',
    '/e': '2020-06-06',
  });
});

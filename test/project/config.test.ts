import { expect, test } from 'vitest';
import { makeProject, problemsOf, serve } from '../harness.ts';

const project = {
  'flow.config.yaml': `
    server: { url: "https://flow.example.com/" }
    vars:
      region: eu
      tier: \${{ env.TIER ?? 'free' }}
      sizes: { small: 1, large: 2 }
    folders: { archive: kept }
    environments:
      production:
        vars: { region: us, sizes: { large: 3 } }
        folders: { archive: live }`,
  'kept/a.csv': 'from\nkept\n',
  'live/a.csv': 'from\nlive\n',
  'apis/a.yaml': 'security: public\nendpoints: { GET /x: { workspace: t/w } }',
  'workspaces/t/w.yaml': `
    steps:
      - read: archive/a.csv
      - set: { vars: "\${{ vars }}", url: "\${{ server.url }}" }`,
};

test('vars, env and folders reach a workspace, and an environment merges over them', async () => {
  const plain = await serve(project);
  expect((await plain.request('/api/a/x')).json).toEqual([
    {
      from: 'kept',
      url: 'https://flow.example.com',
      vars: { region: 'eu', tier: 'free', sizes: { small: 1, large: 2 } },
    },
  ]);
  const production = await serve(project, { environment: 'production', variables: { TIER: 'paid' } });
  expect((await production.request('/api/a/x')).json).toMatchObject([
    { from: 'live', vars: { region: 'us', tier: 'paid', sizes: { small: 1, large: 3 } } },
  ]);
  expect(makeProject(project).load('prodution').problems[0].message).toContain('did you mean "production"');
});

test.each([
  [{ 'flow.config.yaml': 'environments: { live: { server: { prot: 1 } } }' }, 'did you mean "port"'],
  [{ 'flow.config.yaml': 'folders: { resources: other }' }, 'is built in'],
  [{ 'flow.config.yaml': 'vars: { all: "${{ env }}" }' }, 'name one variable'],
  [{ 'flow.config.yaml': 'users: { ana: { token: "${{ secrets.A ?? \'open\' }}" } }' }, 'must not stand in the file'],
  [{ 'apis/a.yaml': 'endpoints: { GET /x: { respond: { body: "${{ secrets.A }}" } } }' }, 'secrets'],
  [{ 'apis/a.yaml': 'endpoints: { GET /x: { respond: { body: "${{ vars.a }}" } } }' }, 'vars'],
  [{ 'apis/a.yaml': 'title: A', 'apis/b.yaml': 'namespace: a' }, 'is taken by apis/a.yaml'],
  [{ 'apis/a.yaml': 'namespace: result' }, 'reserved'],
  [{ 'apis/status.yaml': 'title: A' }, 'reserved'],
  [{ 'apis/a.yaml': 'endpoints: { GET /x: , POST /x: { purges: [GET /y] } }' }, 'did you mean "GET /x"'],
])('check refuses %j', (files, message) => {
  expect(problemsOf(files)).toEqual([expect.stringContaining(message)]);
});

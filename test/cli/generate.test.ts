import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Loader } from '../../src/project/load.ts';
import { scan } from '../../src/project/scan.ts';
import { Draft } from '../../src/project/starter/draft.ts';
import { planStarter } from '../../src/project/starter/plan.ts';
import { dedent, makeProject, serve } from '../harness.ts';

const API = 'apis/shop.yaml';
const WORK = 'workspaces/shop/work.yaml';

/** Also proves that the project is then free of problems, and that a second run changes nothing. */
function generate(project, endpoint, ...options) {
  const args = ['generate', 'shop', endpoint, '--json', ...options];
  const { status, stdout, stderr } = project.cli(args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(project.load().problems).toEqual([]);
  expect(JSON.parse(project.cli(args).stdout).written).toEqual([]);
  const result = JSON.parse(stdout);
  return { ...result, declared: parse(project.read(result.file)).parameters };
}

test('an unassigned endpoint gets a starter with typed parameters, and one new line', () => {
  const api = dedent(`
    # Ours
    schemas:
        Size: { enum: [S, M] }
    endpoints:
        GET /items/{code}:   # one
            summary: One item
            query:
                limit: {type: integer, minimum: 1, maximum: 9, default: 5}
                size: { $ref: Size, description: "Small, or not" }
                day: { type: string, format: date, required: true }
        GET /other:`).replaceAll('\n', '\r\n');
  const project = makeProject({ [API]: `\uFEFF${api}`, '.schemas/workspace.json': '{}' });
  expect(project.cli(['generate', 'shop', 'get /items/{code}']).stdout).toBe(
    dedent(`
      created workspaces/shop/getItemsByCode.yaml
        added: code, limit, size, day
      updated apis/shop.yaml
      GET /items/{code} uses shop/getItemsByCode (needs-authoring)
      `),
  );
  expect(project.read(API)).toBe(`\uFEFF${api.replace('true }', 'true }\r\n        workspace: shop/getItemsByCode')}`);
  expect(project.read('workspaces/shop/getItemsByCode.yaml')).toBe(
    dedent(`
      # yaml-language-server: $schema=../../.schemas/workspace.json
      description: One item
      parameters:
        code: { type: string }
        limit: { type: integer, default: 5, minimum: 1, maximum: 9 }
        size: { type: string, required: false, enum: [S, M], description: "Small, or not" }
        day: { type: date }
      steps:
        - todo: Write the steps that answer GET /items/{code}
      `),
  );
  expect(generate(project, 'GET /other')).toMatchObject({ workspace: 'shop/getOther', created: true });
});

test('names that no parameter may have reach the workspace through with', async () => {
  const project = makeProject({
    [API]: `
      security: public
      endpoints:
        GET /a/{id}:
          query: { "page[size]": { type: integer }, DateSent<: , $top: , top: , id: , 2fa: }`,
  });
  generate(project, 'GET /a/{id}', '--name', 'shop/work');
  project.write({ [WORK]: project.read(WORK).replace(/todo: .*/, 'respond:\n      body: ${{ params }}') });
  const { json } = await (await serve(project)).request('/api/shop/a/p?page[size]=3&DateSent<=d&$top=1&top=2&id=q');
  expect(json).toEqual({
    id: 'p',
    pageSize: 3,
    DateSentLt: 'd',
    queryTop: '1',
    top: '2',
    queryId: 'q',
    query2fa: null,
  });
});

test('each upload becomes a file parameter', () => {
  const project = makeProject({
    [API]: `
      endpoints:
        POST /form:
          body:
            contentType: multipart/form-data
            schema:
              required: [scan]
              properties: { scan: { type: string, format: binary }, photo: { contentMediaType: image/png }, note: {} }
        PUT /raw: { body: { contentType: application/pdf }, query: { file: } }`,
  });
  expect(generate(project, 'POST /form').declared).toEqual({
    scan: { type: 'file' },
    photo: { type: 'file', required: false },
  });
  expect(generate(project, 'PUT /raw').declared).toEqual({
    bodyFile: { type: 'file' },
    file: { type: 'string', required: false },
  });
});

test('a shared workspace takes all that any of its endpoints gives', () => {
  const project = makeProject({
    [API]: `
      endpoints:
        GET /a/{id}: { query: { n: { type: integer, maximum: 5, required: true }, k: { enum: [x] }, t: } }
        GET /b: { query: { n: { type: number, maximum: 9, required: true }, k: { enum: [y] }, t: { type: array } } }`,
  });
  generate(project, 'GET /a/{id}', '--name', 'shop/work');
  const { declared, created, assigned } = generate(project, 'GET /b', '--name', 'shop/work');
  expect({ created, assigned }).toEqual({ created: false, assigned: true });
  expect(declared).toEqual({
    id: { type: 'string', required: false },
    n: { type: 'number', maximum: 9 },
    k: { type: 'string', required: false, enum: ['x', 'y'] },
    t: { type: 'string', required: false },
    queryT: { type: 'array', required: false },
  });
  expect(parse(project.read(API)).endpoints['GET /b'].with).toEqual({ queryT: '${{ request.query.t }}', t: null });
  expect(generate(project, 'GET /a/{id}').written).toEqual([]);
});

test('an update keeps what the author wrote, and whatever steps and callers use', () => {
  const work = dedent(`
    parameters:
      # How many
      limit: { type: integer, maximum: 100, prompt: How many? }  # capped
      gone: { type: string }
      used:
        type: string
      passed: { default: x }
    steps:
      - log: \${{ params.used }}`);
  const project = makeProject({
    [API]: 'endpoints:\n  GET /a: { workspace: shop/work, query: { limit: { type: integer }, q: } }',
    [WORK]: work,
    'workspaces/shop/caller.yaml': 'steps: [call: { workspace: shop/work, with: { limit: 1, used: u, passed: y } }]',
  });
  expect(generate(project, 'GET /a').parameters).toEqual({
    added: ['q'],
    changed: ['limit', 'used'],
    removed: ['gone'],
  });
  expect(project.read(WORK)).toBe(
    work
      .replace('many? }', 'many?, required: false }')
      .replace('  gone: { type: string }\n', '')
      .replace('    type: string\n', '    type: string\n    required: false\n')
      .replace('steps:', '  q: { type: string, required: false }\nsteps:'),
  );
});

test('nothing is removed from a workspace that reads all of params', () => {
  const project = makeProject({
    [API]: 'endpoints: { GET /a: { workspace: shop/work } }',
    [WORK]: 'parameters: { old: }\nsteps:\n  - respond:\n      body: ${{ params }}\n',
  });
  expect(generate(project, 'GET /a').declared).toEqual({ old: { required: false } });
});

test('an endpoint that others copy by an alias is assigned alone', () => {
  const project = makeProject({ [API]: 'endpoints:\n  GET /a: &same\n    tags: [x]\n  GET /b: *same\n' });
  generate(project, 'GET /a');
  const { endpoints } = project.load().revision.apis.get('shop');
  expect(endpoints.map(({ status }) => status)).toEqual(['needs-authoring', 'unassigned']);
});

test('a workspace that is named but missing is written, with what with sets', () => {
  const project = makeProject({ [API]: 'endpoints: { GET /a: { workspace: shop/work, with: { n: 2 } } }' });
  expect(generate(project, 'GET /a')).toMatchObject({ written: [WORK], declared: { n: { type: 'number' } } });
});

test('the project is sound after each single write', () => {
  const project = makeProject({
    [API]: 'endpoints: { GET /a: { workspace: shop/work, query: { $top: { required: true } } } }',
    [WORK]: 'steps: [todo: later]\n',
  });
  const { writes } = planStarter(new Draft(scan(project.root), new Loader()), {
    namespace: 'shop',
    endpoint: 'GET /a',
  });
  for (const { file, text } of writes) {
    project.write({ [file]: text });
    expect(project.load().revision).toBeDefined();
  }
  expect(parse(project.read(WORK)).parameters).toEqual({ top: { type: 'string' } });
});

test('a linked file stays a link, and keeps its mode', () => {
  const project = makeProject({ 'kept/shop.yaml': 'endpoints: { GET /a: }', 'apis/.keep': '' });
  chmodSync(project.path('kept/shop.yaml'), 0o640);
  symlinkSync('../kept/shop.yaml', project.path(API));
  generate(project, 'GET /a');
  expect(lstatSync(project.path(API)).isSymbolicLink()).toBe(true);
  expect(statSync(project.path(API)).mode & 0o777).toBe(0o640);
  expect(readdirSync(project.path('kept'))).toEqual(['shop.yaml']);
});

test.each([
  [['shop', 'GET /ping'], 1, 'GET /ping has a manual response'],
  [['shpo', 'GET /items'], 1, 'did you mean "shop"?'],
  [['shop', 'GET /itmes'], 1, 'did you mean "GET /items"?'],
  [['shop', 'GET /items', '--name', 'shop/work'], 1, 'workspaces/shop/work.yaml exists, but cannot be read'],
  [['shop', 'GET /items', '--name', '../outside'], 2, '--name takes <repository>/<name>'],
])('generate %j is refused, and writes nothing', (args, code, message) => {
  const files = { [API]: 'endpoints: { GET /ping: { respond: {} }, GET /items: }', [WORK]: 'steps: [' };
  const project = makeProject(files);
  const { status, stdout, stderr } = project.cli(['generate', ...args]);
  expect({ status, stdout }).toEqual({ status: code, stdout: '' });
  expect(stderr).toContain(message);
  for (const [name, text] of Object.entries(files)) expect(project.read(name)).toBe(text);
});

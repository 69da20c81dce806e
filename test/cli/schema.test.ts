import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { editorSchema, fileKinds } from '../../src/project/editor-schemas.ts';
import { scan } from '../../src/project/scan.ts';
import { isDefinition } from '../../src/project/snapshot.ts';
import { steps } from '../../src/steps/steps.ts';
import { dedent, makeProject, repository } from '../harness.ts';

const schemas = Object.fromEntries(fileKinds.map((kind) => [kind.name, editorSchema(kind)]));
const ajv = new Ajv({ strict: false, validateFormats: false, schemas });
const faults = (kind, yaml) => (ajv.validate(kind, parse(dedent(yaml), { merge: true })) ? '' : ajv.errorsText());

const samples = {
  config: `
    server:
      port: \${{ env.PORT ?? 80 }}
    limits: { body: 2MB }
    users:
      kim: { roles: [staff], token: "\${{ secrets.KIM }}" }
    environments:
      live: { server: { host: 0.0.0.0 } }`,
  api: `
    title: Library
    namespace: library
    version: 2.1.0
    contact: { name: Desk, email: desk@example.com }
    security: { roles: [staff], users: [kim] }
    cache: 5m
    async: { keep: 2h }
    queue: slow
    timeout: 10s
    cors: { origins: ["https://example.com"] }
    rateLimit: { requests: 5, per: 1s }
    schemas:
      Book: { type: object, required: [isbn], x-table: books, properties: { isbn: { type: string } } }
    endpoints:
      GET /later:
      GET /books/{isbn}:
        tags: [books]
        path: { isbn: { type: string, x-kind: isbn } }
        query: { language: { type: string, default: en }, year: { type: integer, required: true }, q: }
        workspace: library/find
        responses:
          200: { schema: Book }
          404: { description: Not held }
      POST /books:
        body: { schema: { $ref: Book } }
        workspace: library/add
        with:
          by: \${{ request.user.name }}
      GET /open:
        security: public
        respond: { status: 200, body: { open: true } }`,
  workspace: `
    description: Fines for late loans
    parameters:
      grace: { type: integer, default: 2, minimum: 0 }
    steps:
      - split: loans
      - id: late
        filter: row.days > params.grace
      - set:
          fine: \${{ row.days * 0.5 }}
      - join: { file: resources/books.csv, on: { book: isbn }, fields: [title], expect: one }
      - respond:
      - from: late.failed
        log: In time`,
};

test.each(Object.keys(samples))('a full %s file is valid', (kind) => {
  expect(faults(kind, samples[kind])).toBe('');
});

test.each([
  ['config', 'limits', 'limtis'],
  ['config', 'host', 'hots'],
  ['api', 'rateLimit', 'ratelimit'],
  ['api', 'workspace', 'workspcae'],
  ['api', 'properties', 'propertise'],
  ['api', 'default', 'defualt'],
  ['workspace', 'filter', 'fitler'],
  ['workspace', 'expect', 'expcet'],
])('in a %s file, %s spelt %s is not', (kind, right, wrong) => {
  expect(faults(kind, samples[kind].replace(`${right}:`, `${wrong}:`))).not.toBe('');
});

test("every step's example is valid", () => {
  for (const { example } of steps) expect(faults('workspace', `steps:\n${example.steps}`), example.steps).toBe('');
});

test('each file of the example project names its schema, and is valid by it', () => {
  for (const [path, { bytes }] of scan(repository).files) {
    if (!isDefinition(path)) continue;
    const [, target = '', kind] = /^# yaml-language-server: \$schema=(.*?(\w+)\.json)\n/.exec(String(bytes)) ?? [];
    expect(join(dirname(path), target), path).toBe(join('.schemas', `${kind}.json`));
    expect(faults(kind, String(bytes)), path).toBe('');
  }
});

test('the keys of files, endpoints, parameters and steps are described', () => {
  const { config, api, workspace } = schemas;
  const [endpoint] = api.properties.endpoints.anyOf[0].additionalProperties.anyOf;
  const [parameter] = workspace.properties.parameters.additionalProperties.anyOf;
  const maps = [
    config,
    config.properties.server,
    api,
    endpoint,
    workspace,
    parameter,
    workspace.properties.steps.items,
  ];
  const keys = maps.flatMap(({ properties }) => Object.entries(properties));
  expect(keys.flatMap(([key, { description }]) => (description ? [] : key))).toEqual([]);
});

test('the command prints the schemas, or writes what .schemas/ holds', () => {
  const project = makeProject();
  expect(JSON.parse(project.cli(['schema']).stdout)).toEqual(schemas);
  expect(JSON.parse(project.cli(['schema', 'api']).stdout)).toEqual(schemas.api);
  expect(project.cli(['schema', 'apis'])).toMatchObject({ status: 2, stderr: expect.stringContaining('"api"?') });
  project.cli(['schema', '--out', '.schemas']);
  for (const path of fileKinds.map(({ name }) => `.schemas/${name}.json`))
    expect(project.read(path), 'run "npm run generate"').toBe(readFileSync(join(repository, path), 'utf8'));
});

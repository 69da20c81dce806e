import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { exportApi } from '../../../src/apis/openapi/export.ts';
import { operationIds } from '../../../src/apis/openapi/operation-id.ts';
import { makeProject } from '../../harness.ts';

function apiOf(yaml) {
  const { revision, problems } = makeProject({
    'apis/a.yaml': yaml,
    'workspaces/w/echo.yaml': 'steps: [{ respond: {} }]',
  }).load();
  expect(problems).toEqual([]);
  return revision.apis.get('a');
}

async function exported(yaml, visible?) {
  const document = exportApi(apiOf(yaml), { serverUrl: 'https://flow.example.com', visible });
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  return document;
}

test('an endpoint without an operationId gets a unique name, whatever its place in the file', () => {
  const keys = ['GET /items/{code}', 'GET /a-b', 'GET /a/b', 'GET /'];
  const namesOf = (order) => {
    const api = apiOf(`endpoints:\n${order.map((key) => `  ${key}:\n`).join('')}  PUT /x: { operationId: getRoot }`);
    return Object.fromEntries([...operationIds(api)].map(([{ key }, name]) => [key, name]));
  };
  expect(Object.values(namesOf(keys))).toEqual(['getItemsByCode', 'getAB', 'getAB2', 'getRoot2', 'getRoot']);
  expect(namesOf(keys.toReversed())).toEqual(namesOf(keys));
});

test('references become pointers that resolve, and data that looks like one stays as it is', async () => {
  const api = apiOf(`
    schemas:
      Item:
        $defs: { code: { type: string } }
        properties:
          code: { $ref: "#/$defs/code" }
          $ref: { const: { $ref: Item }, default: { $ref: Item } }
    endpoints:
      POST /items/{id}:
        body:
          schema:
            $defs: { count: { type: integer } }
            properties:
              count: { $ref: "#/$defs/count" }
              item: { $ref: Item }
              code: { $ref: "Item#/properties/code" }
  `);
  const document = exportApi(api, { serverUrl: '' });
  expect(document.components.schemas.Item.properties.$ref).toEqual({
    const: { $ref: 'Item' },
    default: { $ref: 'Item' },
  });
  const validate = new Ajv2020({ strict: false })
    .addSchema(document, 'document')
    .getSchema('document#/paths/~1items~1%7Bid%7D/post/requestBody/content/application~1json/schema');
  const bodies = [{ count: 1, item: { code: 'a' }, code: 'b' }, { count: 'x' }, { item: { code: 1 } }, { code: 1 }];
  expect(bodies.map((body) => validate(body))).toEqual([true, false, false, false]);
});

test('each operation lists the errors that its endpoint can give', async () => {
  const { paths, components } = await exported(`
    security: public
    schemas: { Problem: { type: string } }
    endpoints:
      GET /ping: { respond: { body: { ok: true } } }
      GET /later: { security: { roles: [buyers] } }
      POST /work: { workspace: w/echo, responses: { 409: { description: Taken } } }
  `);
  const statuses = (operation) => Object.keys(operation.responses).join(' ');
  expect(statuses(paths['/ping'].get)).toBe('200');
  expect(paths['/ping'].get.responses[200].content).toEqual({ 'application/json': { example: { ok: true } } });
  expect(paths['/ping'].get.security).toEqual([]);
  expect(statuses(paths['/later'].get)).toBe('200 401 403 429 501 503');
  expect(paths['/later'].get.security).toEqual([{ bearer: [] }, { basic: [] }]);
  expect(statuses(paths['/work'].post)).toBe('200 400 409 413 415 500 503 504 default');
  expect(paths['/work'].post.responses[409].content).toEqual({
    'application/problem+json': { schema: { $ref: '#/components/schemas/Problem2' } },
  });
  expect(components.schemas.Problem).toEqual({ type: 'string' });
});

test('an async endpoint is one operation that answers 202', async () => {
  const { paths, components } = await exported(`
    endpoints:
      POST /work: { async: true, workspace: w/echo, responses: { 200: { schema: { type: array } } } }
  `);
  expect(Object.keys(paths)).toEqual(['/work']);
  expect(paths['/work'].post.responses[200]).toBeUndefined();
  expect(paths['/work'].post.responses[202]).toEqual({ $ref: '#/components/responses/Accepted' });
  expect(paths['/work'].post['x-millrace-results'][200].content['application/json'].schema).toEqual({ type: 'array' });
  expect(components.responses.Accepted.headers).toHaveProperty('Location');
  expect(components.schemas.AcceptedRequest.required).toEqual(['id', 'status', 'statusUrl', 'resultUrl']);
});

test("a caller's view holds nothing of hidden endpoints, and names nobody", async () => {
  const yaml = `
    owner: secret-owner
    security: { roles: [secret-role] }
    tags: [open, secret-tag]
    schemas: { Inner: {}, Open: { items: { $ref: Inner } }, SecretPart: {}, Secret: { items: { $ref: SecretPart } } }
    endpoints:
      GET /open: { tags: [open], responses: { 200: { schema: Open } } }
      GET /secret: { tags: [secret-tag], responses: { 200: { schema: Secret } } }
  `;
  const view = await exported(yaml, ({ path }) => path === '/open');
  expect(JSON.stringify(view)).not.toMatch(/secret/i);
  expect(Object.keys(view.components.schemas)).toEqual(['Inner', 'Open', 'Problem']);
  expect(await exported(yaml)).toMatchObject({
    info: { 'x-millrace-owner': 'secret-owner' },
    'x-millrace-security': { roles: ['secret-role'] },
  });
});

test('the command prints big integers exactly, and needs no secret', () => {
  const project = makeProject({
    'flow.config.yaml':
      'server: { url: "https://flow.example.com/" }\nusers: { ana: { token: "${{ secrets.ABSENT }}" } }',
    'apis/shop.yaml': 'schemas: { Id: { maximum: 9223372036854775807 } }',
  });
  const { stdout } = project.cli(['export', 'shop']);
  expect(stdout).toContain('"maximum": 9223372036854775807');
  expect(JSON.parse(stdout).servers).toEqual([{ url: 'https://flow.example.com/api/shop' }]);
  expect(project.cli(['export', 'shpo'])).toMatchObject({ status: 1, stderr: expect.stringContaining('"shop"') });
});

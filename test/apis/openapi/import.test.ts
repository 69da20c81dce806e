import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportApi } from '../../../src/apis/openapi/export.ts';
import { yamlText } from '../../../src/apis/openapi/import/yaml-text.ts';
import { readYaml } from '../../../src/source/yaml.ts';
import { defaultLimits } from '../../../src/values/limits.ts';
import { asAdmin, dedent, makeProject, serve } from '../../harness.ts';
import { imported } from './round-trip.ts';

test('a document becomes a closed file, laid out as a person would write it', async () => {
  const { text, lost } = await imported(`
    openapi: 3.0.3
    info: { title: Pets, version: 2, description: "One.\\r\\n\\r\\nTwo.\\n" }
    paths:
      /pets/{id}: { $ref: "#/components/pathItems/pet" }
    components:
      pathItems:
        pet:
          parameters: [{ $ref: "#/components/parameters/zip" }, { name: id, in: path, schema: { type: string } }]
          put:
            operationId: putPetsById
            tags: [pets]
            parameters: [{ name: zip, in: query, required: true, schema: { type: string, default: "01234" } }]
            requestBody: { $ref: "#/components/requestBodies/pet" }
            responses: { 200: { $ref: "#/components/responses/pet", description: Saved }, 4xx: { description: "No #1" } }
      parameters: { zip: { name: zip, in: query, schema: { type: integer } } }
      requestBodies: { pet: { required: true, content: &pet { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } } }
      responses: { pet: { description: A pet, content: *pet } }
      schemas: { Pet: { type: object, properties: { name: { type: string } } } }
  `);
  expect(text).toBe(
    dedent(`
    title: Pets
    version: "2"
    description: |-
      One.

      Two.
    security: authenticated

    schemas:
      Pet:
        type: object
        properties:
          name: { type: string }

    endpoints:
      PUT /pets/{id}:
        tags: [pets]
        query:
          zip: { type: string, default: "01234", required: true }
        body: { schema: Pet }
        responses:
          200: { description: Saved, schema: Pet }
          4XX: { description: "No #1" }
    `),
  );
  expect(lost('public')).toHaveLength(1);
});

test("Swagger's bodies, forms, lists and responses are carried over", async () => {
  const { api, lost } = await imported(`
    swagger: 2.0
    produces: [application/json, application/xml]
    definitions: { Pet: { type: object } }
    paths:
      /pets:
        get:
          parameters:
            - { name: csv, in: query, type: array, items: { type: integer } }
            - { name: multi, in: query, type: array, items: { type: string }, collectionFormat: multi }
            - { name: pipes, in: query, type: array, items: { type: string }, collectionFormat: pipes }
          responses: { 200: { description: OK, schema: { $ref: "#/definitions/Pet" } } }
        put:
          consumes: ["*/*"]
          parameters: [{ name: pet, in: body, required: true, schema: { $ref: "#/definitions/Pet" } }]
        post:
          parameters: [{ name: photo, in: formData, type: file, required: true }]
  `);
  const { query, responses } = api.endpoints['GET /pets'];
  expect(Object.values(query).map(({ explode }) => explode)).toEqual([false, undefined, false]);
  expect(lost('style')).toEqual(['paths./pets.get.parameters.2']);
  expect(responses).toEqual({ 200: { contentType: ['application/json', 'application/xml'], schema: 'Pet' } });
  expect(api.endpoints['PUT /pets'].body).toEqual({ contentType: '*/*', schema: 'Pet' });
  expect(api.endpoints['POST /pets'].body).toEqual({
    contentType: 'multipart/form-data',
    schema: { type: 'object', required: ['photo'], properties: { photo: { type: 'string', format: 'binary' } } },
  });
});

test('every operation gets a route and a name of its own', async () => {
  const paths = [
    '/#Target=A.One',
    '/#Target=A.Two',
    '/blobs?comp=list',
    '/v1/{name}',
    '/v1/{parent}',
    'a//:id/{id}',
    '/f/{key+}',
    '/x y/{a}{b}/{',
    '/v1/{name=a/*}:stop',
    '/q{?page}',
  ];
  const item = { get: { operationId: 'read' } };
  const document = { openapi: '3.0.0', paths: Object.fromEntries(paths.map((path) => [path, item])) };
  const { api, lost } = await imported(JSON.stringify(document));
  expect(Object.keys(api.endpoints).map((key) => key.slice(4))).toEqual([
    '/A.One',
    '/A.Two',
    '/blobs',
    '/v1/{name}',
    '/v1/{parent}/read',
    '/a/{id}/{id2}',
    '/f/{key}',
    '/x%20y/{a}-{b}/%7B',
    '/v1/{name}:stop',
    '/q',
  ]);
  expect(api.endpoints['GET /A.Two'].operationId).toBe('read2');
  expect([lost('collision').length, lost('path').length, lost('name').length]).toEqual([3, 6, 9]);
});

test('what an API file cannot say is listed, and never stops the rest', async () => {
  const { api, lost } = await imported(`
    openapi: 3.1.0
    info: { contact: { email: nobody }, license: { name: MIT, identifier: MIT, url: "https://example.com" } }
    webhooks: { ping: { post: {} } }
    paths:
      /a:
        options: {}
        trace: {}
        delete: nonsense
        get:
          parameters:
            - { name: session, in: cookie }
            - { name: Authorization, in: header }
            - { name: gone, in: path }
            - { $ref: "other.yaml#/limit" }
            - { name: size, in: query, schema: { type: integer, minimum: 1, default: 0 } }
            - { name: filter, in: query, required: true, style: deepObject, schema: { type: object, required: [a], examples: [{}] } }
          requestBody: { content: { application/json: {} } }
          callbacks: { done: {} }
          responses: { 200: { links: { next: {} }, headers: { ETag: {} } }, 401: { content: { text/plain: {} } }, ok: {} }
        post:
          requestBody:
            content:
              application/xml: { schema: { type: object } }
              application/json: { schema: { type: object } }
              text/csv: { schema: { type: array } }
              nonsense: {}
  `);
  expect(api.endpoints['GET /a'].query.size).toEqual({ type: 'integer', minimum: 1 });
  expect(api.endpoints['POST /a'].body).toEqual({ required: false, schema: { type: 'object' } });
  const counts = {
    method: 2,
    parameter: 3,
    reference: 1,
    value: 1,
    style: 1,
    body: 1,
    callback: 2,
    link: 1,
    header: 1,
    malformed: 3,
    mediaType: 3,
  };
  expect(Object.fromEntries(Object.keys(counts).map((kind) => [kind, lost(kind).length]))).toEqual(counts);
});

test('examples become manual responses, in which text stays text', async () => {
  const source = `
    openapi: 3.1.0
    paths:
      /a:
        post:
          responses:
            201: { content: { application/json: { examples: { one: { value: { run: "\${{ secrets.X }} \${{", id: 9007199254740993 } } } } } }
  `;
  expect((await imported(source)).lost('example')).toHaveLength(1);
  const { request } = await serve((await imported(source, { examples: true })).project);
  expect(await request('POST /api/a/a')).toMatchObject({ status: 401 });
  expect(await request('POST /api/a/a', { headers: asAdmin })).toMatchObject({
    status: 201,
    text: '{"run":"${{ secrets.X }} ${{","id":9007199254740993}',
  });
});

test('an export brings its settings back, but opens nothing', async () => {
  const { revision } = makeProject({
    'workspaces/w/echo.yaml': 'steps: [{ respond: {} }]',
    'apis/a.yaml': `
      owner: Sales
      security: public
      cache: 90s
      endpoints:
        GET /mine: { security: { users: [ana] }, rateLimit: { requests: 5, per: 1m } }
        GET /theirs: { security: { users: [bo] } }
        POST /work: { async: { keep: 2h }, workspace: w/echo, responses: { 200: { schema: { type: array } } } }
    `,
  }).load();
  const { api } = await imported(JSON.stringify(exportApi(revision.apis.get('a'), { serverUrl: '' })));
  expect(api).toMatchObject({ owner: 'Sales', security: 'authenticated', cache: '90s' });
  expect(api.endpoints).toEqual({
    'GET /mine': { security: { users: ['ana'] }, rateLimit: { requests: 5, per: '1m' } },
    'GET /theirs': { security: { roles: ['admin'] } },
    'POST /work': { async: { keep: '2h' }, responses: { 200: { schema: { type: 'array' } } } },
  });
});

test('any text is read back as it was written', () => {
  const pieces = [
    ' ',
    '  ',
    '\n',
    '\t',
    '#',
    ': ',
    '-',
    '"',
    "'",
    '${{',
    '}}',
    '<<',
    '012',
    '+1',
    '!',
    '*',
    ',',
    '[',
    '\u0085',
    '\r',
    '😀',
    '---',
    'null',
    'schemas:',
    'endpoints:',
    'GET /',
    'some words '.repeat(6),
    'x'.repeat(70),
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (key, value) => {
      const api = {
        title: value,
        schemas: { A: { [key]: value, enum: [value] } },
        endpoints: { 'GET /': { [key]: value } },
      };
      expect(readYaml(yamlText(api), defaultLimits)).toEqual({ value: api, faults: [] });
    }),
    { numRuns: 2000 },
  );
});

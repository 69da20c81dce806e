import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settingsSpec } from '../../src/project/config-spec.ts';
import { Loader } from '../../src/project/load.ts';
import { fingerprint } from '../../src/project/revision.ts';

/** What each file may hold. Most versions are sound alone, and many are not beside some version of another file. */
const versions = {
  'flow.config.yaml': [
    'vars: { a: 1 }\nfolders: { archive: x }',
    'vars: { a: 2 }\nfolders: { archive: x }\nusers: { ana: { token: "${{ secrets.A }}" } }',
    'vars: { b: 1 }\nusers: { ben: { token: "${{ secrets.B }}" } }',
    'limits: { nesting: 3 }',
    'vars: [',
  ],
  'apis/a.yaml': [
    'schemas: { Item: { type: object } }\nendpoints: { GET /x: { workspace: t/w } }',
    'schemas: { Item: {} }\nendpoints: { GET /x: { workspace: t/w, query: { size: { required: true } } } }',
    'security: { users: [ana], roles: [buyer] }\nendpoints: { GET /x: { respond: { body: "${{ vars.a }}" } } }',
    '',
  ],
  'apis/b.yaml': ['endpoints: { GET /y: { workspace: t/v, query: { sise: {} } } }', 'namespace: a'],
  'workspaces/t/w.yaml': [
    'steps: [call: t/v]',
    'steps: [read: resources/r.csv, validate: { schema: a/Item }]',
    'parameters: { size: { type: string } }\nsteps: [read: archive/a.csv]',
  ],
  'workspaces/t/v.yaml': [
    'steps: [log: "${{ vars.a }}"]',
    'parameters: { size: { type: string, default: s } }\nsteps: [todo: Later]',
    'steps: [call: t/w]',
    'steps: {',
  ],
  'resources/r.csv': ['a\n1\n', 'a\n2\n'],
};

function snapshotOf(texts: Record<string, string | null>) {
  const files = Object.entries(texts).flatMap(([path, text]) =>
    text === null ? [] : [[path, { location: path, size: text.length, version: text, bytes: Buffer.from(text) }]],
  );
  return { root: '/project', files: new Map(files), problems: [] };
}

const settings = settingsSpec.parse({});

function outline({ revision, config, parts, problems }) {
  const endpoints = [...parts.apis.values()].flatMap((api) => api.endpoints);
  return {
    problems,
    id: revision?.id,
    config: config?.value,
    workspaces: [...parts.workspaces].map(([name, { parameters }]) => [name, [...parameters.keys()]]),
    endpoints: endpoints.map((one) => [
      one.key,
      one.status,
      one.settings,
      revision && fingerprint(revision, one, settings),
    ]),
  };
}

test('a loader that has seen earlier snapshots gives what a fresh one does', () => {
  const edit = fc.oneof(
    ...Object.entries(versions).map(([path, texts]) => fc.tuple(fc.constant(path), fc.constantFrom(...texts, null))),
  );
  fc.assert(
    fc.property(fc.array(edit, { minLength: 4, maxLength: 10 }), (edits) => {
      const texts = Object.fromEntries(Object.entries(versions).map(([path, [first]]) => [path, first]));
      const seasoned = new Loader();
      expect(seasoned.load(snapshotOf(texts)).revision).toBeDefined();
      for (const [path, text] of edits) {
        texts[path] = text;
        expect(outline(seasoned.load(snapshotOf(texts)))).toEqual(outline(new Loader().load(snapshotOf(texts))));
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

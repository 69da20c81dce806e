import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject } from '../../harness.ts';

const spec = 'openapi: 3.0.0\npaths: { /a: { get: {}, options: {} } }';

function importing(files) {
  const project = makeProject({ 'spec.yaml': spec, ...files });
  const run = (namespace, ...more) =>
    project.cli(['import', project.path('spec.yaml'), '--namespace', namespace, ...more]);
  return { ...project, run };
}

test('it writes the file, lists what it left out, and replaces a file only when forced', () => {
  const { run, read, write } = importing({ 'apis/broken.yaml': 'titel: x' });
  const first = run('pets');
  expect(first).toMatchObject({ status: 0, stdout: 'wrote apis/pets.yaml: 1 endpoint, 0 schemas\n' });
  expect(first.stderr).toContain('paths./a.options');

  write({ 'apis/pets.yaml': 'title: Mine' });
  expect(run('pets')).toMatchObject({ status: 1, stderr: expect.stringContaining('--force') });
  expect(read('apis/pets.yaml')).toBe('title: Mine');
  expect(JSON.parse(run('pets', '--force', '--json').stdout).losses).toContainEqual({
    kind: 'method',
    at: 'paths./a.options',
  });
  expect(read('apis/pets.yaml')).toContain('GET /a');
});

test.for([
  ['a reserved namespace', 'status', spec, 'reserved'],
  ['a path as the namespace', '../up', spec, 'holds only'],
  ['a taken namespace', 'shop', spec, 'taken by apis/other.yaml'],
  ['broken JSON', 'pets', '{"openapi": ', 'not valid JSON'],
  ['another kind of document', 'pets', 'asyncapi: 3.0.0', 'not an OpenAPI document'],
  ['an unknown version', 'pets', 'swagger: "1.2"', 'cannot be imported'],
])('it refuses %s, and writes nothing', ([, namespace, text, reason]) => {
  const { run, path } = importing({ 'spec.yaml': text, 'apis/other.yaml': 'namespace: shop' });
  expect(run(namespace, '--force')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(reason) });
  expect(readdirSync(path('apis'))).toEqual(['other.yaml']);
});

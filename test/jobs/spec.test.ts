import { expect, test } from 'vitest';
import { checkJobsConfig, enginesSpec, queuesSpec } from '../../src/jobs/spec.ts';
import { Cursor } from '../../src/source/cursor.ts';

function problemsOf(config) {
  const problems = [];
  const locate = (path) => ({ file: path.join('.'), line: 1, column: 1, source: '' });
  checkJobsConfig(new Cursor({ locate }, config, problems));
  return problems.map(({ file, severity, message }) => `${file}: ${severity}: ${message}`);
}

const engines = { main: { properties: ['big'] } };
const ruled = (rule) => problemsOf({ engines, queues: { heavy: { engines: rule } } });

test('with nothing configured there is an engine and the default queue', () => {
  expect(enginesSpec.parse(undefined).engine1).toEqual({ properties: [], concurrency: 32 });
  expect(queuesSpec.parse(undefined)).toEqual({ Default: { priority: 5, repositories: [] } });
  expect(queuesSpec.parse({ Default: { priority: 9 } }).Default.priority).toBe(9);
  expect(problemsOf({})).toEqual([]);
});

test('a rule gives names or a match, never both', () => {
  expect(queuesSpec.safeParse({ a: { engines: { names: ['main'], match: true } } }).success).toBe(false);
  expect(queuesSpec.safeParse({ a: { engines: {} } }).success).toBe(false);
});

test('a match works with and without its braces', () => {
  expect(ruled({ match: "engine.properties.includes('big')" })).toEqual([]);
  expect(ruled({ match: "${{ engine.name == 'main' }}" })).toEqual([]);
});

test.each([
  [{ names: ['mian'] }, 'names.0: error: unknown engine "mian"; did you mean "main"?'],
  [{ match: "engine.nmae == 'a'" }, 'match: error: '],
  [{ match: 'engine.name > 1' }, 'match: error: '],
  [{ match: "engine.name == 'other'" }, 'match: warning: no engine serves the queue "heavy"'],
])('the rule %j is reported once', (rule, problem) => {
  expect(ruled(rule)).toEqual([expect.stringContaining(`queues.heavy.engines.${problem}`)]);
});

test('a repository belongs to one queue', () => {
  expect(problemsOf({ queues: { a: { repositories: ['shop'] }, b: { repositories: ['shop'] } } })).toEqual([
    'queues.b.repositories.0: error: the repository "shop" is already in the queue "a"',
  ]);
});

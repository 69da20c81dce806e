import { expect, test } from 'vitest';
import { functions, methods, methodsNamed } from '../../src/expression/catalog.ts';
import { run } from './harness.ts';

test.each([...functions, ...methods])('the example of $signature gives its result', ({ name, example }) => {
  expect(example.expression).toContain(`${name}(`);
  expect(run(example.expression)).toEqual(example.result);
});

test('no two definitions have one signature', () => {
  expect(new Set(functions.map(({ name }) => name)).size).toBe(functions.length);
  expect(new Set(methods.map(({ signature }) => signature)).size).toBe(methods.length);
});

test('methods that share a name differ only in the types they accept', () => {
  const form = ({ parameters }) => parameters.map((each) => [each.optional, each.rest, each.callback, each.patterns]);
  for (const [first, ...others] of methodsNamed.values()) {
    for (const other of others) expect(form(other)).toEqual(form(first));
  }
});

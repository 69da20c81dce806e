import { expect, test } from 'vitest';
import { dataFiles, numbered, prepare, recordsOf, resultOf, runSteps, workspaceOf } from '../pipeline/running.ts';

const callee = (...steps) => ({ files: { 'workspaces/test/inner.yaml': workspaceOf(steps) } });
const caught = [
  { id: 'c', call: 'test/inner' },
  { from: 'c.rejected', select: ['error.code'] },
];

test('the called workspace cannot change the record that it was given', async () => {
  const steps = [{ call: { workspace: 'test/inner', into: 'got' } }];
  const result = await resultOf(steps, [{ l: [{}] }], callee('split: l', 'set: { a: 1 }', 'respond: { one: true }'));
  expect(result).toEqual([{ l: [{}], got: { a: 1 } }]);
});

test.each([['fail: { status: 409 }'], ['respond: { status: 409 }']])('%s inside rejects the record', async (step) => {
  expect(await resultOf(caught, [{}], callee(step))).toEqual([{ error: { code: 'conflict' } }]);
});

test("a failure names its own step, and the caller's record", async () => {
  const { error } = await runSteps(['call: test/inner'], numbered(3), callee('filter: row.n == 2', 'fail: No'));
  expect(error).toMatch(/^workspaces\/test\/inner.yaml:3:5: step "fail" failed on .*: No \(called from /);
  expect(error).toContain('workspaces/test/main.yaml:2:5 on record 3');
});

test('calls stop at the depth of limits.callDepth', async () => {
  const files = { 'flow.config.yaml': 'limits: { callDepth: 3 }' };
  const { error, logged } = await runSteps(['log: in', 'call: test/main'], undefined, { files });
  expect(error).toContain('more than 3 deep (limits.callDepth)');
  expect(logged).toHaveLength(4);
});

test("a called workspace's file appears only if the outermost run succeeds", async () => {
  const inner = callee('write: data/a.json');
  expect(dataFiles((await runSteps(['call: test/inner'], [{}], inner)).project)).toEqual(['a.json']);
  expect(dataFiles((await runSteps(['call: test/inner', 'fail: No'], [{}], inner)).project)).toEqual([]);
});

test('a call that fails and is caught leaves no file', async () => {
  const { project, error } = await runSteps(caught, [{}], callee('write: data/a.json', 'fail: No'));
  expect([error, dataFiles(project)]).toEqual([undefined, []]);
});

test('two calls cannot write one file', async () => {
  const { failure, project } = await runSteps(['call: test/inner'], numbered(2), callee('write: data/a.json'));
  expect([failure.code, dataFiles(project)]).toEqual(['conflict', []]);
});

test('a large result streams from the called workspace', async () => {
  const { start } = prepare(['call: test/inner'], callee('clone: { count: 5000, as: n }').files);
  expect(await recordsOf((await start({ hold: 1 })).answer)).toEqual(numbered(5000));
});

test('a caller that fails while a result streams leaves no file', async () => {
  const { files } = callee('clone: { count: 2048, as: n }', 'write: data/a.json');
  const { start, project } = prepare(['call: test/inner', 'fail: No'], files);
  expect((await start({ hold: 1 })).ok).toBe(false);
  await expect.poll(() => dataFiles(project)).toEqual([]);
});

test('a timeout inside a call cannot be caught', async () => {
  const endless = callee('clone: 1000000000000', 'aggregate: {}');
  expect((await runSteps(caught, [{}], { ...endless, timeout: 20 })).failure.code).toBe('timeout');
});

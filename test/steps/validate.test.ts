import { expect, test } from 'vitest';
import { resultOf, runSteps } from '../pipeline/running.ts';

const schema = { required: ['code'], properties: { code: { type: 'string' } } };
const input = () => [{ code: 'A' }, { code: 1 }, {}];

test('a bad record leaves by invalid with each bad field', async () => {
  const steps = [
    { id: 'v', validate: { schema } },
    { from: 'v.invalid', limit: { offset: 1 } },
  ];
  const fields = [{ field: 'code', message: 'is required' }];
  expect(await resultOf(steps, input())).toEqual([
    { error: { code: 'invalid', message: 'code is required', step: 'v', fields } },
  ]);
});

test('a bad record fails the run with 422 if nothing reads invalid', async () => {
  const { failure, error } = await runSteps([{ validate: { schema } }], input());
  expect(failure.disclosure.status).toBe(422);
  expect(error).toContain('record 2');
});

test('all: true passes nothing, and lists every bad record', async () => {
  const { failure, logged } = await runSteps([{ validate: { schema, all: true } }, 'log: passed'], input());
  expect(logged).toEqual([]);
  expect(failure.disclosure.errors.map(({ field }) => field)).toEqual(['[1].code', '[2].code']);
});

test("an API's schema is named with its namespace", async () => {
  const api = { title: 'Shop', schemas: { Item: schema }, endpoints: { 'GET /ping': { respond: {} } } };
  const { error } = await runSteps(['validate: shop/Item'], [{}], { files: { 'apis/shop.yaml': JSON.stringify(api) } });
  expect(error).toContain('code is required');
});

import { expect, test } from 'vitest';
import { bindParameters, fit } from '../../src/pipeline/parameters.ts';

test.each([
  ['string', 7, '7'],
  ['number', '-1.5e2', -150],
  ['integer', '9007199254740993', 9007199254740993n],
  ['boolean', 'FALSE', false],
  ['date', '2028-02-29', '2028-02-29'],
  ['datetime', '2027-01-31T09:30+01:00', '2027-01-31T08:30:00.000Z'],
  ['object', '{"a":1}', { a: 1 }],
  ['array', '[1]', [1]],
])('a parameter of type %s takes %s', (type, given, value) => {
  expect(fit({ type }, given)).toEqual({ value });
});

test.each([
  [{ type: 'string' }, [1], 'must be text'],
  [{ type: 'number' }, '', 'must be a number'],
  [{ type: 'number' }, '0x10', 'must be a number'],
  [{ type: 'number' }, '1e999', 'must be a number'],
  [{ type: 'integer' }, '1.5', 'must be a whole number'],
  [{ type: 'boolean' }, 'yes', 'must be true or false'],
  [{ type: 'date' }, '2027-02-29', 'must be a date such as 2027-01-31'],
  [{ type: 'datetime' }, '2027-01-31T25:00', 'must be a time such as 2027-01-31T08:30:00Z'],
  [{ type: 'object' }, '[]', 'must be a JSON object'],
  [{ type: 'integer', enum: [1, 2] }, '3', 'must be one of 1, 2'],
  [{ type: 'integer', minimum: 1 }, '0', 'must be at least 1'],
  [{ type: 'integer', maximum: 9 }, '10', 'must be at most 9'],
])('the parameter %j refuses %j', (parameter, given, message) => {
  expect(fit(parameter, given)).toEqual({ message });
});

const bind = (parameters, given) => bindParameters({ parameters: new Map(Object.entries(parameters)) }, given, String);

test('defaults fill in, an optional parameter is null, and nothing undeclared gets through', () => {
  const parameters = { a: { type: 'integer', default: 0 }, constructor: { type: 'string', required: false } };
  expect(bind(parameters, { other: 1 })).toEqual({ a: 0, constructor: null });
});

test('every bad parameter is named at once', () => {
  const parameters = { a: { type: 'integer' }, b: { type: 'string' } };
  expect(() => bind(parameters, { a: 'x' })).toThrow('a must be a whole number; b is required');
});

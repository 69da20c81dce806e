import { expect, test } from 'vitest';
import { read, records } from './reading.ts';

test('`columns` types the fields of JSON, whether they are text or not', async () => {
  const columns = { n: 'number', zip: 'string', day: 'date' };
  expect(await records('json', '[{"n":"1,5","zip":123,"day":"31.01.2027","o":[1]},{"n":1.234}]', { columns })).toEqual([
    { n: 1.5, zip: '123', day: '2027-01-31', o: [1] },
    { n: 1.234, zip: null, day: null },
  ]);
});

test('a record with a bad field is rejected as it was', async () => {
  const { rejected, places } = await read('ndjson', '{"a":"1","b":1.5}\n{"a":"2"}', {
    columns: { a: 'integer', b: 'integer' },
  });
  expect(rejected).toEqual([{ row: { a: '1', b: 1.5 }, message: 'line 1: b "1.5" is not a whole number' }]);
  expect(places).toEqual(['line 2']);
});

test('a value with two meanings is settled by a later one, or else is an error', async () => {
  const open = Array(1500).fill({ day: '03/04/2027' });
  const options = { columns: { day: 'date' } };
  expect((await records('json', JSON.stringify([...open, { day: '13/04/2027' }]), options))[0]).toEqual({
    day: '2027-04-03',
  });
  await expect(read('json', JSON.stringify(open), options)).rejects.toThrow('record 1: day "03/04/2027" is ambiguous');
});

test('a field that the file spells otherwise is an error', async () => {
  await expect(read('json', '[{"POP_EST":1}]', { columns: { popEst: 'number' } })).rejects.toThrow(
    'spells it "POP_EST"',
  );
});

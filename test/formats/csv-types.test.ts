import fc from 'fast-check';
import { expect, test } from 'vitest';
import { read, records, write } from './reading.ts';

const file = (cells, delimiter = ',') =>
  ['k', ...cells].map((cell, i) => `x${delimiter}"${i ? cell : 'v'}"`).join('\n');

async function values(type, cells, options = {}, how = {}) {
  const rows = await records('csv', file(cells, options.delimiter), { columns: { v: type }, ...options }, how);
  return rows.map(({ v }) => v);
}

test.each([
  ['number', ['1.5', ' -2 ', '', ' ', '1e3', '.5', '+7', '1.234'], [1.5, -2, null, null, 1000, 0.5, 7, 1.234]],
  ['number', ['1,234', '1,234.5', '12,34,567'], [1234, 1234.5, 1234567]],
  ['number', ['1,234', '1.234', '12,5', '1 234,5', '1.234.567'], [1.234, 1234, 12.5, 1234.5, 1234567]],
  ['number', ['(5)', '5-', '−5', '-$1,200.50', '5 €', "1'000"], [-5, -5, -5, -1200.5, 5, 1000]],
  ['number', ['1.234'], [1.234]],
  ['number', ['0,123'], [0.123]],
  ['integer', ['19,582', '1,000', '12.0', '12345678901234567890'], [19582, 1000, 12, 12345678901234567890n]],
  ['integer', ['19.582', '1.000'], [19582, 1000]],
  ['integer', ['1.000', '0.000'], [1, 0]],
  ['boolean', ['TRUE', 'no', '1', 'N', ''], [true, false, true, false, null]],
  ['date', ['03/04/2027', '13/04/2027'], ['2027-04-03', '2027-04-13']],
  ['date', ['3/4/2027', '4/13/2027'], ['2027-03-04', '2027-04-13']],
  ['date', ['03.04.2027', '2028-02-29'], ['2027-04-03', '2028-02-29']],
  [
    'date',
    ['2027/4/3', '20270403', '3-Apr-2027', 'Saturday, April 3rd, 2027', '2027-04-03 00:00:00'],
    Array(5).fill('2027-04-03'),
  ],
  [
    'datetime',
    ['2027-01-31 20:30', '1/31/2027 8:30 PM', '2027-01-31T21:30:00+01:00', 'Sun, 31 Jan 2027 20:30:00 GMT'],
    Array(4).fill('2027-01-31T20:30:00.000Z'),
  ],
  ['datetime', ['31.01.2027', '31.01.2027 12:00 am'], Array(2).fill('2027-01-31T00:00:00.000Z')],
  ['string', ['01234', ' x ', ''], ['01234', ' x ', '']],
])('a %s column reads %j', async (type, cells, expected) => {
  expect(await values(type, cells)).toEqual(expected);
});

test.each([
  ['number', 'n/a', 'line 2: v "n/a" is not a number'],
  ['number', '12%', 'not a number'],
  ['number', '1,23,4', 'not a number'],
  ['number', '0x10', 'not a number'],
  ['number', '-', 'not a number'],
  ['number', '(-5)', 'not a number'],
  ['number', '1e999', 'not a number'],
  ['integer', '1.5', 'not a whole number'],
  ['integer', '1.23457E+11', 'not a whole number; it may have lost digits'],
  ['boolean', '2', 'not true or false'],
  ['date', '2027-02-29', 'not a date'],
  ['date', '2027-04-31', 'not a date'],
  ['date', '46432', 'not a date'],
  ['date', '2027-01-31 08:30', '`datetime`'],
  ['date', '1/31/27', '`firstYear`'],
  ['datetime', '2027-01-31 25:00', 'not a date and time'],
])('a %s column rejects %j', async (type, cell, message) => {
  const { rows, rejected } = await read('csv', file([cell]), { columns: { v: type } });
  expect([rows, rejected]).toEqual([[], [{ row: { x: 'x', v: cell }, message: expect.stringContaining(message) }]]);
});

test.each([
  ['number', '1,234', {}, { decimal: ',' }, 1.234],
  ['number', '1.234', { delimiter: ';' }, { decimal: ',' }, 1234],
  ['integer', '1.000', {}, { decimal: '.' }, 1],
  ['date', '03/04/2027', {}, { dateOrder: 'mdy' }, '2027-03-04'],
])('a %s column of only %j is an error, until an option settles it', async (type, cell, options, fix, value) => {
  const message = `line 2: v "${cell}" is ambiguous; set \`${Object.keys(fix)}: `;
  await expect(values(type, [cell], options)).rejects.toThrow(message);
  expect(await values(type, [cell], { ...options, ...fix })).toEqual([value]);
});

test('a year of two digits is read as `firstYear` and `dateOrder` say', async () => {
  const read = (dateOrder, cells) => values('date', cells, { dateOrder, firstYear: 1950 });
  expect(await read('dmy', ['31/01/49', '31-Jan-50'])).toEqual(['2049-01-31', '1950-01-31']);
  expect(await read('ymd', ['27-01-31'])).toEqual(['2027-01-31']);
});

test('another column settles what a column leaves open', async () => {
  const columns = { a: 'number', b: 'number' };
  expect(await records('csv', 'a;b\n1,250;2,5', { columns })).toEqual([{ a: 1.25, b: 2.5 }]);
  expect(await records('csv', 'a;b\n1,5;2.5', { columns })).toEqual([{ a: 1.5, b: 2.5 }]);
  const { rejected } = await read('csv', 'a,b\n2.345,9.99', { columns: { a: 'integer', b: 'number' } });
  expect(rejected[0].message).toBe('line 2: a "2.345" is not a whole number under `decimal: "."`');
});

test('a cell against the convention of its column is rejected', async () => {
  const { rejected } = await read('csv', file(['13/04/2027', '04/13/2027']), { columns: { v: 'date' } });
  expect(rejected[0].message).toBe('line 3: v "04/13/2027" is not a date under `dateOrder: "dmy"`, which line 2 shows');
});

test('the cell that settles a column may come thousands of rows later, but not any number', async () => {
  const cells = (count) => [...Array(count).fill('01/02/2027'), '13/02/2027'];
  expect((await values('date', cells(3000), {}, { sizes: [999] }))[0]).toBe('2027-02-01');
  await expect(values('date', cells(90_000))).rejects.toThrow('line 2: v "01/02/2027" is ambiguous');
});

test('any number that is written reads back the same', async () => {
  const number = fc.oneof(
    fc.double({ min: -1e15, max: 1e15, noNaN: true }),
    fc.integer().map((n) => n / 1000),
  );
  const same = fc.asyncProperty(fc.array(number.map((v) => ({ v: v + 0 }))), async (rows) => {
    expect(await records('csv', write('csv', [rows]), { columns: { v: 'number' } })).toEqual(rows);
  });
  await fc.assert(same, { seed: 13, numRuns: 200 });
});

test('an integer may have an exponent if every digit is spelt out', async () => {
  expect(await records('csv', 'n\n1.4E+01', { columns: { n: 'integer' } })).toEqual([{ n: 14 }]);
});

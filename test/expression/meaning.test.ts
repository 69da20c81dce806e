import { describe, expect, test } from 'vitest';
import { failureOf, render, run } from './harness.ts';

const row = { n: 2, name: 'hush', list: [3, 1, 2], inner: { a: 1 }, big: 9007199254740993n, none: null };

const gives = (cases) => test.each(cases)('%s gives %s', (source, result) => expect(run(source, row)).toEqual(result));
const fails = (cases) =>
  test.each(cases)('%s fails with: %s', (source, words) => {
    const message = failureOf(source, row);
    expect(message).toContain(words);
    expect(message).not.toContain('hush');
  });

describe('null passes through', () =>
  gives([
    ['row.missing.deeper[0].x', null],
    ['row.none + 1', null],
    ["'a' + row.none", null],
    ['-row.none', null],
    ['[row.none < 1, row.none >= row.none, row.none == null]', [false, false, true]],
    ['[!row.none, row.none || true, row.none && true, row.none ? 1 : 2]', [true, true, false, 2]],
    ['row.none.slice(1 / 0)', null],
    ['[round(row.none), text(row.none), row.name.includes(row.none)]', [null, null, null]],
    ['round(1.5, row.none)', 2],
    ['[...row.none, { ...row.none }]', [{}]],
    ['[row.list[9], row.list[-1], row.inner[row.none], row.n.length]', [null, null, null, null]],
  ]));

describe('nothing is coerced', () => {
  gives([
    ['{ a: [1], b: 2 } == { b: 2, a: [1] }', true],
    ["[true == 'true', [1] !== [1], 0 == false]", [false, false, false]],
    ["{ 404: 'missing' }[404]", 'missing'],
    ['`${row.n}${row.none}${row.list}`', '2[3,1,2]'],
  ]);
  fails([
    ['row.name * 2', 'row.name * 2: row.name is text, not a number; write number(row.name)'],
    ['row.name == 2', 'row.name is text and 2 is a number; write number(row.name)'],
    ["'#' + row.n", 'write text(row.n)'],
    ['row.name < row.n', 'which have no order; write number(row.name) or text(row.n)'],
    ['row.list + row.list', '[...a, ...b]'],
    ['row.name || row.n', 'write "??" in place of "||"'],
    ['row.n ? 1 : 2', 'row.n != 0'],
    ['!row.inner', 'row.inner != null'],
    ['row.list.filter(n => n % 2)', 'n % 2 is a number, not true or false'],
    ['row.n.trim()', 'row.n is a number, but trim is a method of text; write text(row.n)'],
    ['row.inner.slice(1)', 'slice is a method of text or a list'],
    ['row.list.slice(row.name)', 'row.name is text, but slice needs a whole number'],
    ['[...row.name]', 'only a list spreads here'],
    ['{ ...row.list }', 'only an object or null spreads here'],
    ['row.inner[row.list]', 'a key is text or a number'],
    ['sum([row.name])', 'an item is text'],
    ['max(row.name, 1)', 'have no order'],
    ['row.list.sort((a, b) => a > b)', 'compare(a, b)'],
  ]);
});

describe('an error never holds the data', () =>
  fails([
    ['number(row.name)', 'number(row.name): the text is not a number'],
    ['parseJson(row.name)', 'not valid JSON'],
    ['parseTime(row.name)', 'not a date or time'],
    ["parseTime(row.name, 'yyyy')", 'does not fit the format'],
    ['today(row.name)', 'time zone is unknown'],
    ["matches('a', row.name + '(')", 'not a valid pattern'],
    ["matches('a', row.name + '{2000}')", 'not supported'],
    ["urlDecode(row.name + '%')", 'not percent-encoded'],
    ["fromBase64(row.name + '!')", 'not Base64'],
  ]));

describe('numbers are finite, and integers exact', () => {
  gives([
    ['9007199254740993', 9007199254740993n],
    ['[0x20000000000001, 1_000, 5n]', [9007199254740993n, 1000, 5]],
    ['9007199254740991 + 2', 9007199254740993n],
    ['[row.big - 2, row.big % 10, row.big / 3, -row.big]', [9007199254740991, 3, 3002399751580331, -9007199254740993n]],
    ['3 ** 40', 12157665459056928801n],
    ['[2 ** -1, 1 ** row.big, 7 / 2, row.big * 0.5]', [0.5, 1, 3.5, 4503599627370496]],
    ['[row.big > 9007199254740992, row.big == 9007199254740992]', [true, false]],
    ["number('9007199254740993') == row.big", true],
    ['sum(row.big, 1)', 9007199254740994n],
    ['[0 * -1, -0, ceil(-0.5), round(-0.2), -4 % 2]', [0, 0, 0, 0, 0]],
    ['[round(2.5), round(-2.5), round(-1.005, 2), round(1250, -2), round(1.5e-7, 7)]', [3, -3, -1.01, 1300, 2e-7]],
    ['[(1.005).toFixed(2), (-0.001).toFixed(1), row.big.toFixed(1)]', ['1.01', '0.0', '9007199254740993.0']],
    ["formatNumber(-1234.5, 2, '.', ',')", '-1.234,50'],
  ]);
  fails([
    ['1 / (row.n - 2)', 'division by zero'],
    ['row.big % 0', 'division by zero'],
    ['0 ** -1', 'division by zero'],
    ['1e308 * 10', 'beyond 1e308'],
    ['sum(1e308, 1e308)', 'beyond 1e308'],
    ['(-8) ** 0.5', 'not a real number'],
    ['sqrt(-1)', 'not a real number'],
  ]);
});

describe('a runaway size is refused', () =>
  fails([
    ["'x'.repeat(1e9)", 'longer than'],
    ["'x'.padStart(1e9)", 'longer than'],
    ['9 ** 9 ** 9', 'beyond 1e308'],
    ['range(1e9)', 'more than 1000000 items'],
    ["range(1e5).join('x'.repeat(1e5))", 'longer than'],
    ["'x'.repeat(1e5).replaceAll('x', 'y'.repeat(1e5))", 'longer than'],
    ["range(99).reduce(text => text + text, 'x')", 'steps'],
    ["range(1e6).map(() => 'x'.repeat(1e6))", 'steps'],
    ['toJson(range(1e5).reduce(list => [list], []))', 'too deeply nested'],
  ]));

describe("only a value's own data is reachable", () => {
  test.each(['constructor', '__proto__', 'toString', 'hasOwnProperty', 'map', 'link', 'toFixed', 'valueOf', 'length'])(
    'a field named %s is data',
    (name) => {
      for (const value of [{}, 1, true, 2n ** 60n, ...(name === 'length' ? [] : [[], 'text'])]) {
        const source = `[row.value.${name}, row.value[row.name], [row.value].map(({ ${name} }) => ${name})[0]]`;
        expect(run(source, { value, name })).toEqual([null, null, null]);
      }
      expect(run(`[row.${name}, row['${name}' + '']]`, { [name]: 1 })).toEqual([1, 1]);
    },
  );

  test.each([
    '{ __proto__: { a: 1 } }',
    "{ ['__proto' + '__']: { a: 1 } }",
    '{ ...row }',
    'fromEntries(entries(row))',
    "pick(row, '__proto__')",
    "omit(row, 'b')",
    'parseJson(toJson(row))',
  ])('%s keeps __proto__ as a field', (source) => {
    const result = run(source, JSON.parse('{"__proto__":{"a":1}}'));
    expect(Object.getPrototypeOf(result)).toBe(Object.prototype);
    expect(JSON.stringify(result)).toBe('{"__proto__":{"a":1}}');
  });

  test('a key of a YAML map named __proto__ is a field', () => {
    expect(JSON.stringify(render(JSON.parse('{"__proto__":{"a":"${{ 1 }}"}}')))).toBe('{"__proto__":{"a":1}}');
  });
});

describe('arrow functions', () =>
  gives([
    ['row.list.map((n, i) => row.list.filter(m => m > n).length + i)', [0, 3, 3]],
    ['entries(row.inner).map(([name, value]) => ({ name, value }))', [{ name: 'a', value: 1 }]],
    ['[row].map(({ inner: { a }, n }) => a + n)', [3]],
    ['[1].map(scope => [2].map(row => scope + row + params.minimum))', [[5]]],
    ['[max(...row.list, 0), min([]), mean([]), median(1, 2)]', [3, null, null, 1.5]],
    ['sortBy([[1, 2], [null, 0], [1, 1]], pair => pair).flat()', [1, 1, 1, 2, null, 0]],
    ['[[row.list.sort(), row.list.reverse()], row.list][1]', [3, 1, 2]],
    ["unique([{ a: 1 }, { a: 1 }, 1, '1'])", [{ a: 1 }, 1, '1']],
  ]));

describe('patterns', () => {
  gives([
    ["/^h/.test(row.name) && matches('1', '\\\\d')", true],
    ["['a.b.c'.replace('.', '$&'), 'a.b.c'.replace(/\\./g, '$&$$')]", ['a$&b.c', 'a.$b.$c']],
    ["'ab'.replace(/(?<first>a)/, '$<first>$10$2')", 'aa0$2b'],
    ["['a1b2'.match(/\\d/g), 'a'.match(/\\d/)]", [['1', '2'], null]],
    ["matches('a'.repeat(1e5) + '!', /^(a+)+$/)", false],
  ]);
});

describe('times', () => {
  gives([
    ["parseTime('2027-01-31 09:30+01:00')", '2027-01-31T08:30:00.000Z'],
    ["parseTime('2027-07-01T12:00', null, 'Europe/Berlin')", '2027-07-01T10:00:00.000Z'],
    ["parseTime('2027-07-01T12:00Z', null, 'Europe/Berlin')", '2027-07-01T12:00:00.000Z'],
    ["[addTime('2027-01-31', '1d'), addTime('2027-01-31', '1h')]", ['2027-02-01', '2027-01-31T01:00:00.000Z']],
    ["addTime('2027-03-27T11:00:00Z', 1, 'day', 'Europe/Berlin')", '2027-03-28T10:00:00.000Z'],
    ["formatTime('2027-01-31', 'EEEE d MMMM', 'America/New_York')", 'Sunday 31 January'],
    ["formatTime(now(), null, '+05:30')", '2027-01-31T14:00:00.000+05:30'],
    ["startOf(now(), 'day', 'Asia/Tokyo')", '2027-01-30T15:00:00.000Z'],
    ["[startOf('2027-01-31', 'week'), today('Pacific/Honolulu')]", ['2027-01-25', '2027-01-30']],
    ["diffTime('2027-01-31', '2026-01-31', 'months')", 12],
  ]);
  fails([
    ["addTime(now(), 9000, 'years')", 'outside the years'],
    ["addTime(now(), 1e300, 'months')", 'outside the years'],
    ['addTime(now(), 3)', 'needs a unit'],
    ["parseTime('2027-02-30')", 'not a date or time'],
  ]);
});

import { expect, test } from 'vitest';
import { compile, problemsOf } from './harness.ts';

test.each([
  ['price > 1', 'unknown name "price"; did you mean "row.price"?'],
  ['param.minimum', 'did you mean "params"?'],
  ['request.user', 'unknown name "request"; expected one of: row, params'],
  ['params.constructor', 'unknown params field "constructor"'],
  ['constructor', 'unknown name'],
  ['$clock', 'unknown name'],
  ['env.HOME', 'exists only in flow.config.yaml'],
  ['secrets.TOKEN', 'exists only in flow.config.yaml'],
  ['row.headers.x-id', 'in brackets'],
  ['Math.round(1)', 'write round(number, digits?)'],
  ['Math.PI', 'globals do not exist'],
  ['Object.keys(row)', 'write keys(object)'],
  ['Number(row.a)', 'write number(x)'],
  ['JSON.stringify(row)', 'write toJson(x)'],
  ['Date.now()', 'write now()'],
  ['new Date()', 'write now()'],
  ['row.a = 1', 'write "=="'],
  ['row.a > 1 && row.b = 1', 'write "=="'],
  ['row.a and row.b', 'write "&&"'],
  ['(row.a OR row.b)', 'write "||"'],
  ['not row.a', 'write "!"'],
  ['row.a <> 1', 'write "!="'],
  ['row.a == undefined', 'write null'],
  ['typeof row.a', 'write type(x)'],
  ["'a' in row", 'has(object, name)'],
  ['+row.a', 'write number(x)'],
  ["row.name || 'x'", 'write "??"'],
  ['row.a + ${{ row.b', 'already inside an expression'],
  ['row.a.toString()', 'write text(x)'],
  ['row.a.toLowercase()', 'did you mean "toLowerCase"?'],
  ['row.a.sum()', 'write sum(row.a)'],
  ['trim(row.a)', 'write text.trim()'],
  ['round()', 'too few arguments; write round(number, digits?)'],
  ['row.a.trim(1)', 'too many arguments; write text.trim()'],
  ["round('1')", 'expected a number, but this is text'],
  ['round(...row.a)', 'takes no spread'],
  ['row.a.map(number)', 'item => number(item)'],
  ['row.a.filter(Boolean)', 'item != null'],
  ['row.a.map(x => { a: x })', 'item => ({ … })'],
  ['row.a.map((a, b, c) => a)', 'called as (item, index)'],
  ['row.a.sort(x => x.n)', 'called as (a, b)'],
  ['row.a.map((x = 1) => x)', 'has no default'],
  ['row.a.map((...x) => 1)', 'a parameter is a name'],
  ['row.a.map(async x => x)', 'expected an arrow function'],
  ['x => x', 'can only be the argument'],
  ['row.a[row.b]()', 'cannot be computed'],
  ['(x => x)(1)', 'only a function or a method'],
  ['row.constructor.constructor("1")', 'unknown method'],
  ['{ get a() { return 1 } }', 'only data'],
  ['this', 'no "this"'],
  ['import("fs")', 'not allowed'],
  ['row.a++', 'cannot change'],
  ['(1, 2)', 'comma'],
  ['1 << 2', '"<<" is not allowed'],
  ['[1, , 2]', 'gap'],
  ['01234', "quote it: '01234'"],
  ['1e999', 'beyond 1e308'],
  ['', 'it is empty'],
  ["'open", 'unterminated string'],
  ['/a/', 'can only be an argument'],
  ['matches(row.a, /(?=a)/)', 'cannot look ahead'],
  ["matches(row.a, '(')", 'not a valid pattern'],
  ["matches(row.a, '\\d+')", 'backslash inside quotes is lost'],
  ["formatTime(row.a, 'YYYY-MM-DD')", 'the year is yyyy'],
  ["parseTime(row.a, 'HH:mm')", 'must include the year'],
  ["today('local')", 'time zone is unknown'],
  ["addTime(row.a, '1 fortnight')", 'the duration must be'],
  ["startOf(row.a, 'eon')", 'the unit must be one of'],
])('%s is refused with: %s', (source, words) => {
  expect(problemsOf(source)).toEqual([expect.stringContaining(words)]);
});

test('an expression that is never closed is reported where it opens', () => {
  expect(compile('ab ${{ row.a }').problems).toMatchObject([
    { column: 3, message: expect.stringContaining('never closed') },
  ]);
});

test('nesting without end is a problem, not a crash', () => {
  for (const source of ['('.repeat(50_000), `${'!'.repeat(1000)}true`, `row${'.a'.repeat(5000)}`]) {
    expect(problemsOf(source)).toHaveLength(1);
  }
});

test('env and secrets are ordinary names where they are in scope', () => {
  expect(problemsOf('env.A ?? secrets.B', { env: 'any', secrets: 'any' })).toEqual([]);
});

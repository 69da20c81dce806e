import { expect, test } from 'vitest';
import { compileCondition, compileTemplate, compileText, hasExpression } from '../../src/expression/template.ts';
import { Cursor } from '../../src/source/cursor.ts';
import { SourceFile } from '../../src/source/source-file.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { compile, names, render, scope } from './harness.ts';

const holds = (condition, row = null) => render(condition, row, compileCondition);
const conditionProblems = (condition) => compile(condition, names, compileCondition).problems.map((p) => p.message);

test('a value that is one expression keeps its type, and any other joins as text', () => {
  expect(render('${{ row.n }}', { n: 1 })).toBe(1);
  expect(render(' ${{ row.n }}', { n: 1 })).toBe(' 1');
  expect(render('${{ 1 }}${{ 2 }}')).toBe('12');
  expect(render('${{ null }}|${{ true }}|${{ [1, { a: 9007199254740993 }] }}')).toBe(
    '|true|[1,{"a":9007199254740993}]',
  );
});

test.each([
  ["${{ '}}' }}", '}}'],
  ['${{ { a: { b: 1 }} }}', { a: { b: 1 } }],
  ['${{{a:1}}}', { a: 1 }],
  ['${{ `${{ a: 1 }.a}}}` }}', '1}}'],
  ["${{ '${{' }} x }}", '${{ x }}'],
  ['${{ (1) /* }} */ }}\'"`', '1\'"`'],
  ["${{ matches('aa', /^(a{1}){2}}?$/) }}", true],
])('the end of the expression in %s is found', (template, result) => {
  expect(render(template)).toEqual(result);
});

test('maps and lists are templates to any depth, with literal keys', () => {
  const template = { '${{ a }}': [{ n: '${{ row.n }}' }, -2, 2n ** 60n, null], text: 'row.n' };
  expect(render(template, { n: 1 })).toEqual({ '${{ a }}': [{ n: 1 }, -2, 2n ** 60n, null], text: 'row.n' });
});

test('each evaluation builds its own maps and lists', () => {
  const { evaluate } = compile({ fixed: { list: [] }, computed: '${{ [[]] }}' });
  const first = evaluate(scope, null);
  first.fixed.list.push(1);
  first.computed[0].push(1);
  expect(evaluate(scope, null)).toEqual({ fixed: { list: [] }, computed: [[]] });
});

test('the deepest template that YAML allows holds the deepest expression', () => {
  let template = `\${{ ${Array(240).fill('row.n').join(' + ')} }}`;
  for (let depth = 0; depth < 1000; depth++) template = [template];
  expect(render(template, { n: 1 }).flat(1000)).toEqual([240]);
});

test('a missing value is null, or empty as text', () => {
  expect(render(undefined)).toBe(null);
  expect(render(undefined, null, compileText)).toBe('');
  expect(render('${{ row.n }}', { n: [1] }, compileText)).toBe('[1]');
  expect(render(7, null, compileText)).toBe('7');
});

test('a template is constant only if it holds no expression', () => {
  expect(compile({ a: ['b', 1] }).constant).toBe(true);
  expect(compile({ a: ['${{ 1 }}'] }).constant).toBe(false);
  expect(compile('row.ok', names, compileCondition).constant).toBe(false);
  expect(compile(true, names, compileCondition).constant).toBe(true);
  expect([hasExpression('a ${{'), hasExpression('${a}'), hasExpression(1)]).toEqual([true, false, false]);
});

test('references are the paths read, as far as they are static', () => {
  const template = [
    '${{ row.Price * row.Price }} ${{ request?.user["name"].trim() }}',
    '${{ row[params.key].x ?? row.lines[0].sku ?? row.lines.map(row => row.hidden) }}',
  ];
  expect(compile(template, { row: 'any', request: 'any', params: 'any' }).references).toEqual([
    ['row', 'Price'],
    ['request', 'user', 'name'],
    ['row'],
    ['params', 'key'],
    ['row', 'lines'],
  ]);
});

test('a condition may leave out its braces, and counts null as false', () => {
  expect(holds('row.n > params.minimum', { n: 3 })).toBe(true);
  expect(holds(' ${{ row.n > params.minimum }}\n', { n: 1 })).toBe(false);
  expect(holds('row.missing', {})).toBe(false);
  expect([holds(true), holds(false)]).toEqual([true, false]);
});

test('a condition that gives anything else names the fix', () => {
  expect(() => holds('row.name', { name: 'x' })).toThrow(
    'row.name is text, not true or false; write a test such as !isEmpty(row.name)',
  );
  expect(conditionProblems('${{ row.n }} > 1')).toEqual([expect.stringContaining('whole condition in one')]);
  expect(conditionProblems('"row.n > 1"')).toEqual([expect.stringContaining('remove the quotes')]);
  for (const value of [1, null, [], '']) expect(conditionProblems(value)).toHaveLength(1);
});

test('every problem is reported at its place in the file, and the result is harmless', () => {
  const text = 'a: ${{ 1 + }} and ${{ params.minimun }}\nb:\n  - "${{ rond(rwo.x) }}"\n';
  const problems = [];
  const { evaluate } = compileTemplate(Cursor.of(new SourceFile('f.yaml', text, defaultLimits), problems), names);
  expect(problems.map(({ line, column, message }) => `${line}:${column} ${message}`).sort()).toEqual([
    '1:12 not a valid expression: the expression ends too soon',
    '1:30 unknown params field "minimun"; did you mean "minimum"?',
    '3:10 unknown function "rond"; did you mean "round"?',
    '3:15 unknown name "rwo"; did you mean "row"?',
  ]);
  expect(evaluate(scope, null)).toBe(null);
});

test('the same text is generated once, but checked against the names of each place', () => {
  const [first, second] = [compile('${{ vars.a }}', { vars: 'any' }), compile('${{ vars.a }}', { vars: { a: 'any' } })];
  expect(second.evaluate).toBe(first.evaluate);
  expect(compile('${{ vars.a }}', { vars: {} }).problems).toHaveLength(1);
});

test("a name may be a function's, or a word that strict JavaScript reserves", () => {
  const { evaluate } = compile('${{ text(text.n) + package.id }}', { text: 'any', package: 'any' });
  expect(evaluate({ ...scope, text: { n: 1 }, package: { id: 'a' } }, null)).toBe('1a');
});

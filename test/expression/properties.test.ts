import fc from 'fast-check';
import { expect, test } from 'vitest';
import { functions, methods } from '../../src/expression/catalog.ts';
import { DataError } from '../../src/values/data-error.ts';
import { compile, render, run, scope } from './harness.ts';

const check = (property, numRuns = 500) => fc.assert(property, { seed: 1, numRuns });

const canonical = (integer) => (Number.isSafeInteger(Number(integer)) ? Number(integer) : integer);
const integers = fc.oneof(
  fc.bigInt(-9n, 9n),
  fc.bigInt(-(2n ** 70n), 2n ** 70n),
  fc.bigInt(-(2n ** 30n), 2n ** 30n),
  fc.bigInt(2n ** 53n - 9n, 2n ** 53n + 9n),
);

const words = [
  '',
  'a',
  '__proto__',
  'constructor',
  'length',
  '12',
  '2027-01-31',
  '9999-12-31T23:59:59Z',
  '-2h',
  'month',
];
const texts = fc.oneof(fc.constantFrom(...words, 'day', 'Asia/Tokyo', 'yyyy', '\ud800'), fc.string({ maxLength: 6 }));
const numbers = fc.oneof(integers.map(canonical), fc.constantFrom(0.5, -1.5, 1e300, -1e308, 5e-324));
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(texts, numbers, fc.constantFrom(null, true, false)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(texts, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

function isData(value) {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value === 'bigint') return canonical(value) === value;
  if (typeof value !== 'object' || value === null)
    return value === null || ['string', 'boolean'].includes(typeof value);
  if (Array.isArray(value)) return [...value].every(isData);
  return Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isData);
}

function freeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freeze);
  return value;
}

/** The row is frozen, so an attempt to change it is a crash. */
function expectDataOrError(template, row) {
  const { evaluate } = compile(template);
  try {
    expect(isData(evaluate(scope, freeze(row)))).toBe(true);
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
  }
}

test('arithmetic and comparison on integers agree with BigInt', () => {
  const source = '[row.a + row.b, row.a - row.b, row.a * row.b, row.a % row.b, row.a * row.b / row.b, row.a ** 3]';
  check(
    fc.property(integers, integers, (a, b) => {
      fc.pre(b !== 0n);
      const row = { a: canonical(a), b: canonical(b) };
      expect(run(source, row)).toEqual([a + b, a - b, a * b, a % b, a, a ** 3n].map(canonical));
      expect(run(`[row.a < row.b, row.a >= ${b}, row.a == row.b]`, row)).toEqual([a < b, a >= b, a === b]);
    }),
  );
});

test('a well-typed expression means what it does in JavaScript', () => {
  const join = (...parts) => fc.tuple(...parts.map((part) => (Array.isArray(part) ? fc.constantFrom(...part) : part)));
  const group = (...parts) => join(...parts).map((pieces) => `(${pieces.join(' ')})`);
  const grammar = fc.letrec((tie) => ({
    number: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('row.a', 'row.b', '0.5', '3', 'row.list.length'),
      group(tie('number'), ['+', '-', '*'], tie('number')),
      group(tie('test'), ['?'], tie('number'), [':'], tie('number')),
      group(['row.list.reduce((sum, n) => sum + n *'], tie('number'), [', 0)']),
    ),
    test: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('row.ok', '!row.ok'),
      group(tie('number'), ['<', '<=', '>', '>=', '==', '!='], tie('number')),
      group(tie('test'), ['&&', '||'], tie('test')),
      group(['row.list.some(n => n >'], tie('number'), [')']),
    ),
  }));
  const small = fc.integer({ min: -4, max: 4 });
  const rows = fc.record({ a: small, b: small, ok: fc.boolean(), list: fc.array(small, { maxLength: 3 }) });
  check(
    fc.property(grammar.number, rows, (source, row) => {
      expect(run(source, row)).toBe(new Function('row', `return ${source} + 0`)(row));
    }),
  );
});

test('round agrees with the decimal rounding of Intl', () => {
  const formats = [0, 1, 2, 3].map(
    (maximumFractionDigits) => new Intl.NumberFormat('en-US', { maximumFractionDigits, useGrouping: false }),
  );
  const ties = fc.tuple(fc.integer(), fc.nat(4)).map(([whole, shift]) => Number(`${whole}5e-${shift}`));
  check(
    fc.property(fc.oneof(ties, fc.double({ min: -1e15, max: 1e15, noNaN: true })), fc.nat(3), (x, digits) => {
      expect(run('round(row.x, row.digits)', { x, digits }) + 0).toBe(Number(formats[digits].format(String(x))) + 0);
    }),
    2000,
  );
});

test('split and replace with a pattern agree with JavaScript', () => {
  const patterns = fc.constantFrom('/a/', '/a*/g', '/(a)(b)/g', '/(?:)/g', '/^|,/g', '/\\b/g', '/[ab]+$/', '/(,)/');
  check(
    fc.property(fc.string({ unit: fc.constantFrom('a', 'b', ',') }), patterns, (text, pattern) => {
      const source = `[row.text.split(${pattern}), row.text.replace(${pattern}, '<$1$&>')]`;
      expect(run(source, { text })).toEqual(new Function('row', `return ${source}`)({ text }));
    }),
  );
});

test('text in a template, a literal or a key never becomes code', () => {
  const unit = fc.constantFrom('"', "'", '`', '\\', '\n', '\u2028', '${', '}', '*/', ');', 'a', '\0', '\ud800');
  check(
    fc.property(fc.string({ unit }), (text) => {
      const literal = JSON.stringify(text);
      const template = { [text]: `${text}|\${{ { ${literal}: ${literal} }[${literal}] }}` };
      expect(render(template)).toEqual({ [text]: `${text}|${text}` });
    }),
  );
});

test.each([...functions, ...methods])('$signature gives data or a DataError for any arguments', (definition) => {
  const { name, parameters, isMethod } = definition;
  const operands = parameters.map(({ callback }, index) => (callback ? '(a, b) => a' : `row.values[${index}]`));
  const receiver = isMethod ? `${operands.shift()}.` : '';
  const fitting = parameters.map(({ accepts, callback }) =>
    callback ? fc.constant(null) : fc.oneof({ weight: 5, arbitrary: values.filter(accepts) }, values),
  );
  check(
    fc.property(fc.tuple(...fitting), (values) =>
      expectDataOrError(`\${{ ${receiver}${name}(${operands.join(', ')}) }}`, { values }),
    ),
    60,
  );
});

test('any operation on any values gives data or a DataError', () => {
  const operators = '+ - * / % ** < >= == != && || ??'.split(' ').map((operator) => `row.a ${operator} row.b`);
  const others = ['row.a[row.b]', '-row.a', '{ ...row.a, [row.b]: 1 }', '[...row.a]', '`${row.a}`', 'row.a.length'];
  check(
    fc.property(fc.constantFrom(...operators, ...others), values, values, (source, a, b) =>
      expectDataOrError(`\${{ ${source} }}`, { a, b }),
    ),
    3000,
  );
});

test('any run of tokens gives a problem, data or a DataError', () => {
  const tokens =
    `row row.a .a .map( .constructor __proto__ x x=> ( ) [ ] { } }} \${{ , : ? ?. ... ! - + ** = ?? 1 1n 'a' \` /a/ /* #a
    max( text( new this async await yield class function super import null true \\u0061`.split(/\s+/);
  check(
    fc.property(fc.array(fc.constantFrom(...tokens), { maxLength: 7 }), (picked) =>
      expectDataOrError(`\${{ ${picked.join(' ')} }}`, { a: [1] }),
    ),
    3000,
  );
});

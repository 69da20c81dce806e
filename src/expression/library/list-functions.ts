import { type Key, keyOf } from '../../values/compare.ts';
import { isNumeric } from '../../values/number.ts';
import { describeType, type Value } from '../../values/value.ts';
import { calculate, type Numeric } from '../operations/arithmetic.ts';
import { checkListLength } from '../operations/bounds.ts';
import { refuse } from '../operations/site.ts';
import { toText } from '../operations/text.ts';
import { defineFunction } from './definition.ts';
import { flatten } from './list-methods.ts';
import { ascending } from './ordering.ts';
import { anything, integer, list, mapping, optional, rest } from './parameters.ts';

const LONGEST_RANGE = 1_000_000;

const key = { ...mapping, name: 'item => key' };

export const listFunctions = [
  defineFunction({
    name: 'min',
    parameters: [rest('values')],
    summary: 'The least of some numbers or texts, given one by one or in a list. Nulls are skipped.',
    example: ['min(3, 1, 2)', 1],
    run: (values) => extreme(values, -1),
  }),
  defineFunction({
    name: 'max',
    parameters: [rest('values')],
    summary: 'The greatest of some numbers or texts, given one by one or in a list. Nulls are skipped.',
    example: ["max(['2027-01-31', '2026-12-01'])", '2027-01-31'],
    run: (values) => extreme(values, 1),
  }),
  defineFunction({
    name: 'sum',
    parameters: [rest('numbers')],
    summary: 'The total of some numbers, given one by one or in a list. Nulls are skipped, and none at all give 0.',
    example: ['sum([1, 2, null])', 3],
    run: (values) => total(numbersOf(values)),
  }),
  defineFunction({
    name: 'mean',
    parameters: [rest('numbers')],
    summary: 'The average of some numbers. Nulls are skipped, and none at all give null.',
    example: ['mean([1, 2, 6])', 3],
    run: (values) => mean(numbersOf(values)),
  }),
  defineFunction({
    name: 'median',
    parameters: [rest('numbers')],
    summary: 'The middle one of some numbers, or the mean of the middle two. Nulls are skipped.',
    example: ['median([1, 2, 6])', 2],
    run(values) {
      const numbers = numbersOf(values).sort(ascending);
      return mean(numbers.slice((numbers.length - 1) >> 1, (numbers.length >> 1) + 1));
    },
  }),
  defineFunction({
    name: 'unique',
    parameters: [list('list'), optional(key)],
    summary: 'The first item of each value, or of each key.',
    example: ['unique([1, 2, 1])', [1, 2]],
    run(items, identify = (item) => item) {
      const seen = new Set<Key>();
      return items.filter((item, index) => seen.size < seen.add(keyOf(identify(item, index))).size);
    },
  }),
  defineFunction({
    name: 'sortBy',
    parameters: [list('list'), key],
    summary: 'The items in ascending order of a key, with null last. A list as the key sorts by several.',
    example: ["sortBy(['pear', 'fig'], name => name.length)", ['fig', 'pear']],
    run: (items, compute) =>
      items
        .map((item, index) => ({ item, key: compute(item, index) }))
        .sort((a, b) => ascending(a.key, b.key))
        .map(({ item }) => item),
  }),
  defineFunction({
    name: 'groupBy',
    parameters: [list('list'), key],
    summary: 'An object that holds, under each key as text, the items that have it.',
    example: ["groupBy([1, 2, 3], n => n % 2 == 0 ? 'even' : 'odd')", { odd: [1, 3], even: [2] }],
    run(items, compute) {
      const groups = new Map<string, Value[]>();
      for (const [index, item] of items.entries()) {
        const name = toText(compute(item, index));
        const group = groups.get(name);
        if (group) group.push(item);
        else groups.set(name, [item]);
      }
      return Object.fromEntries(groups);
    },
  }),
  defineFunction({
    name: 'compare',
    parameters: [anything('a'), anything('b')],
    summary: '-1, 0 or 1, as `a` sorts before, with or after `b`.',
    example: ["['a', 'b'].toSorted((a, b) => compare(b, a))", ['b', 'a']],
    run: ascending,
  }),
  defineFunction({
    name: 'range',
    parameters: [integer('start'), optional(integer('end')), optional(integer('step'))],
    summary: 'Whole numbers from `start` up to, but not including, `end`. `range(n)` gives the n numbers from 0.',
    example: ['range(1, 4)', [1, 2, 3]],
    run(first, second, step = 1) {
      const [start, end] = second === undefined ? [0, first] : [first, second];
      if (step === 0) refuse('the step is zero');
      const length = Math.max(0, Math.ceil((end - start) / step));
      checkListLength(length, LONGEST_RANGE);
      const numbers = new Array<number>(length);
      for (let index = 0, next = start; index < length; index++, next += step) numbers[index] = next;
      return numbers;
    },
  }),
  defineFunction({
    name: 'chunk',
    parameters: [list('list'), integer('size')],
    summary: 'Cuts a list into lists of a size; the last may be shorter.',
    example: ['chunk([1, 2, 3], 2)', [[1, 2], [3]]],
    run(items, size) {
      if (size < 1) refuse('the size must be at least 1');
      return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
    },
  }),
];

/** The arguments as one list, which is not to be changed. */
function itemsOf(values: Value[]): readonly Value[] {
  const [first] = values;
  if (values.length === 1 && Array.isArray(first)) return first;
  return values.some(Array.isArray) ? flatten(values) : values;
}

function extreme(values: Value[], direction: number): Value {
  let best: Value = null;
  for (const value of itemsOf(values)) {
    if (value === null) continue;
    const order: number = typeof value === 'number' && typeof best === 'number' ? value - best : ascending(value, best);
    if (best === null || order * direction > 0) best = value;
  }
  return best;
}

function numbersOf(values: Value[]): Numeric[] {
  const numbers: Numeric[] = [];
  for (const value of itemsOf(values)) {
    if (isNumeric(value)) numbers.push(value);
    else if (value !== null) {
      const fix = typeof value === 'string' ? 'number(item)' : 'item.amount';
      refuse(`an item is ${describeType(value)}, not a number; map the list first, as in map(item => ${fix})`);
    }
  }
  return numbers;
}

function total(numbers: Numeric[]): Numeric {
  let sum: Numeric = 0;
  for (const number of numbers) {
    const plain: number = typeof sum === 'number' && typeof number === 'number' ? sum + number : Number.NaN;
    sum = Math.abs(plain) <= Number.MAX_SAFE_INTEGER ? plain : calculate('+', sum, number);
  }
  return sum;
}

function mean(numbers: Numeric[]): Value {
  return numbers.length > 0 ? calculate('/', total(numbers), numbers.length) : null;
}

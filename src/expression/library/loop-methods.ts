import { isNumeric } from '../../values/number.ts';
import { describeType, type Value } from '../../values/value.ts';
import { refuse } from '../operations/site.ts';
import { defineMethod } from './definition.ts';
import { flatten } from './list-methods.ts';
import { ascending } from './ordering.ts';
import { anything, comparison, list, mapping, optional, reducer, test } from './parameters.ts';

const self = list('list');

/** The methods of a list that take an arrow function. */
export const loopMethods = [
  defineMethod({
    name: 'map',
    parameters: [self, mapping],
    summary: 'The value computed for each item. Here and below, a second parameter is the index.',
    example: ['[1, 2].map(n => n * 10)', [10, 20]],
    run: (items, compute) => items.map(compute),
  }),
  defineMethod({
    name: 'flatMap',
    parameters: [self, mapping],
    summary: 'As `map`, with the lists that it gives joined into one.',
    example: ["['a b', 'c'].flatMap(line => line.split(' '))", ['a', 'b', 'c']],
    run: (items, compute) => flatten(items.map(compute)),
  }),
  defineMethod({
    name: 'filter',
    parameters: [self, test],
    summary: 'The items that meet a condition.',
    example: ['[1, 2, 3].filter(n => n > 1)', [2, 3]],
    run: (items, test) => items.filter(test),
  }),
  defineMethod({
    name: 'find',
    parameters: [self, test],
    summary: 'The first item that meets a condition, or null.',
    example: ['[1, 2, 3].find(n => n > 1)', 2],
    run: (items, test) => items.find(test) ?? null,
  }),
  defineMethod({
    name: 'findLast',
    parameters: [self, test],
    summary: 'The last item that meets a condition, or null.',
    example: ['[1, 2, 3].findLast(n => n > 1)', 3],
    run: (items, test) => items.findLast(test) ?? null,
  }),
  defineMethod({
    name: 'findIndex',
    parameters: [self, test],
    summary: 'The index of the first item that meets a condition, or -1.',
    example: ['[1, 2, 3].findIndex(n => n > 1)', 1],
    run: (items, test) => items.findIndex(test),
  }),
  defineMethod({
    name: 'findLastIndex',
    parameters: [self, test],
    summary: 'The index of the last item that meets a condition, or -1.',
    example: ['[1, 2, 3].findLastIndex(n => n > 1)', 2],
    run: (items, test) => items.findLastIndex(test),
  }),
  defineMethod({
    name: 'some',
    parameters: [self, test],
    summary: 'Whether any item meets a condition.',
    example: ['[1, 2].some(n => n > 1)', true],
    run: (items, test) => items.some(test),
  }),
  defineMethod({
    name: 'every',
    parameters: [self, test],
    summary: 'Whether all items meet a condition; true for an empty list.',
    example: ['[1, 2].every(n => n > 1)', false],
    run: (items, test) => items.every(test),
  }),
  defineMethod({
    name: 'reduce',
    parameters: [self, reducer, anything('first')],
    summary: 'Folds the items into one value, starting from `first`.',
    example: ['[2, 3, 4].reduce((product, n) => product * n, 1)', 24],
    run: (items, fold, first) => items.reduce<Value>(fold, first),
  }),
  ...['toSorted', 'sort'].map((name) =>
    defineMethod({
      name,
      parameters: [self, optional(comparison)],
      summary: 'A new list in ascending order with null last, or in the order that a comparison gives.',
      example: [`[10, 9, 2].${name}()`, [2, 9, 10]],
      run: (items, compare) => items.toSorted(compare ? (a, b) => toOrder(compare(a, b)) : ascending),
    }),
  ),
];

function toOrder(result: Value): number {
  if (result === null || isNumeric(result)) return Number(result);
  return refuse(`the comparison gives ${describeType(result)}, not a number; write (a, b) => compare(a, b)`);
}

import { isEqual } from '../../values/compare.ts';
import type { Value } from '../../values/value.ts';
import { concatenate } from '../operations/access.ts';
import { checkTextLength } from '../operations/bounds.ts';
import { toText } from '../operations/text.ts';
import { defineMethod } from './definition.ts';
import { anything, integer, list, optional, rest, text } from './parameters.ts';

const self = list('list');

export function flatten(items: Value[]): Value[] {
  return concatenate(items.map((item) => (Array.isArray(item) ? item : [item])));
}

export const listMethods = [
  defineMethod({
    name: 'includes',
    parameters: [self, anything('value')],
    summary: 'Whether an item equals the value, compared deeply.',
    example: ["['eu', 'us'].includes('eu')", true],
    run: (items, value) =>
      typeof value === 'string' ? items.includes(value) : items.some((item) => isEqual(item, value)),
  }),
  defineMethod({
    name: 'indexOf',
    parameters: [self, anything('value'), optional(integer('start'))],
    summary: 'The index of the first item that equals the value, counting from 0; or -1.',
    example: ["['a', 'b'].indexOf('b')", 1],
    run(items, value, start = 0) {
      const first = start < 0 ? items.length + start : start;
      return items.findIndex((item, index) => index >= first && isEqual(item, value));
    },
  }),
  defineMethod({
    name: 'lastIndexOf',
    parameters: [self, anything('value')],
    summary: 'The index of the last item that equals the value; or -1.',
    example: ['[1, 2, 1].lastIndexOf(1)', 2],
    run: (items, value) => items.findLastIndex((item) => isEqual(item, value)),
  }),
  defineMethod({
    name: 'at',
    parameters: [self, integer('index')],
    summary: 'The item at an index, or null. A negative index counts from the end.',
    example: ['[1, 2, 3].at(-1)', 3],
    run: (items, index) => items.at(index) ?? null,
  }),
  defineMethod({
    name: 'slice',
    parameters: [self, optional(integer('start')), optional(integer('end'))],
    summary: 'The items from `start` up to, but not including, `end`. A negative index counts from the end.',
    example: ['[1, 2, 3].slice(1)', [2, 3]],
    run: (items, start, end) => items.slice(start, end),
  }),
  defineMethod({
    name: 'concat',
    parameters: [self, rest('lists')],
    summary: 'The list with other lists or single items after it.',
    example: ['[1].concat([2, 3], 4)', [1, 2, 3, 4]],
    run: (items, others) => flatten([items, ...others]),
  }),
  defineMethod({
    name: 'join',
    parameters: [self, optional(text('separator'))],
    summary: 'The items as one text, with commas between them by default.',
    example: ["['a', 1].join('-')", 'a-1'],
    run(items, separator = ',') {
      let length = 0;
      const pieces = items.map((item) => {
        const piece = toText(item);
        length += piece.length + separator.length;
        checkTextLength(length);
        return piece;
      });
      return pieces.join(separator);
    },
  }),
  defineMethod({
    name: 'flat',
    parameters: [self, optional(integer('depth'))],
    summary: 'Replaces inner lists by their items, one level deep by default.',
    example: ['[[1, 2], [3]].flat()', [1, 2, 3]],
    run(items, depth = 1) {
      let flat = items.slice();
      for (let level = 0; level < depth && flat.some(Array.isArray); level++) flat = flatten(flat);
      return flat;
    },
  }),
  ...['toReversed', 'reverse'].map((name) =>
    defineMethod({
      name,
      parameters: [self],
      summary: 'A new list with the items in reverse order.',
      example: [`[1, 2, 3].${name}()`, [3, 2, 1]],
      run: (items) => items.toReversed(),
    }),
  ),
];

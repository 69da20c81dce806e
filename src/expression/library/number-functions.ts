import { finite, type Numeric } from '../operations/arithmetic.ts';
import { refuse } from '../operations/site.ts';
import { round, toFixed } from './decimal.ts';
import { defineFunction, defineMethod } from './definition.ts';
import { integer, number, optional, text } from './parameters.ts';

const toWhole = (cut: (value: number) => number) => (value: Numeric) =>
  typeof value === 'bigint' ? value : cut(value) + 0;

const approximately = (operation: (value: number) => number) => (value: Numeric) => finite(operation(Number(value)));

const logarithm = (operation: (value: number) => number) => (value: Numeric) =>
  value > 0 ? operation(Number(value)) : refuse('only a number above zero has a logarithm');

export const numberFunctions = [
  defineFunction({
    name: 'round',
    parameters: [number('number'), optional(integer('digits'))],
    summary: 'Rounds the decimal value, half away from zero. Negative `digits` round to tens, hundreds and so on.',
    example: ['round(1.005, 2)', 1.01],
    run: round,
  }),
  defineFunction({
    name: 'floor',
    parameters: [number('number')],
    summary: 'Rounds down to a whole number.',
    example: ['floor(-1.5)', -2],
    run: toWhole(Math.floor),
  }),
  defineFunction({
    name: 'ceil',
    parameters: [number('number')],
    summary: 'Rounds up to a whole number.',
    example: ['ceil(1.2)', 2],
    run: toWhole(Math.ceil),
  }),
  defineFunction({
    name: 'trunc',
    parameters: [number('number')],
    summary: 'Drops the fraction.',
    example: ['trunc(-1.5)', -1],
    run: toWhole(Math.trunc),
  }),
  defineFunction({
    name: 'abs',
    parameters: [number('number')],
    summary: 'A number without its sign.',
    example: ['abs(-3)', 3],
    run: (value) => (value < 0 ? -value : value),
  }),
  defineFunction({
    name: 'sign',
    parameters: [number('number')],
    summary: '-1, 0 or 1.',
    example: ['sign(-3)', -1],
    run: approximately(Math.sign),
  }),
  defineFunction({
    name: 'clamp',
    parameters: [number('number'), number('lowest'), number('highest')],
    summary: 'The nearest number within a range.',
    example: ['clamp(120, 0, 100)', 100],
    run(value, lowest, highest) {
      if (lowest > highest) refuse('the lowest value is above the highest');
      if (value < lowest) return lowest;
      if (value > highest) return highest;
      return value;
    },
  }),
  defineFunction({
    name: 'sqrt',
    parameters: [number('number')],
    summary: 'The square root.',
    example: ['sqrt(81)', 9],
    run: approximately(Math.sqrt),
  }),
  defineFunction({
    name: 'exp',
    parameters: [number('number')],
    summary: 'Raises e to a power.',
    example: ['exp(0)', 1],
    run: approximately(Math.exp),
  }),
  defineFunction({
    name: 'log',
    parameters: [number('number')],
    summary: 'The natural logarithm.',
    example: ['log(1)', 0],
    run: logarithm(Math.log),
  }),
  defineFunction({
    name: 'log10',
    parameters: [number('number')],
    summary: 'The logarithm to base 10.',
    example: ['log10(1000)', 3],
    run: logarithm(Math.log10),
  }),
  defineFunction({
    name: 'formatNumber',
    parameters: [number('number'), optional(integer('digits')), optional(text('thousands')), optional(text('point'))],
    summary: 'Text with grouped thousands and `digits` decimals. The defaults are 0, a comma and a full stop.',
    example: ['formatNumber(1234567.891, 2)', '1,234,567.89'],
    run(value, digits, thousands = ',', point = '.') {
      const [whole = '', fraction] = toFixed(value, digits).split('.');
      const grouped = whole.replace(/\B(?=(?:\d{3})+$)/g, () => thousands);
      return fraction === undefined ? grouped : grouped + point + fraction;
    },
  }),
];

export const numberMethods = [
  defineMethod({
    name: 'toFixed',
    parameters: [number('number'), optional(integer('digits'))],
    summary: 'Text with exactly `digits` decimals, rounded as `round` does.',
    example: ['(2.5).toFixed(2)', '2.50'],
    run: toFixed,
  }),
];

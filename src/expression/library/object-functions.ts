import { isNumeric } from '../../values/number.ts';
import { describeType, getField, type Value } from '../../values/value.ts';
import { refuse } from '../operations/site.ts';
import { defineFunction } from './definition.ts';
import { flatten } from './list-methods.ts';
import { list, numberOrText, object, rest } from './parameters.ts';

const self = object('object');

export const objectFunctions = [
  defineFunction({
    name: 'keys',
    parameters: [self],
    summary: 'The names of the fields.',
    example: ['keys({ a: 1, b: 2 })', ['a', 'b']],
    run: (row) => Object.keys(row),
  }),
  defineFunction({
    name: 'values',
    parameters: [self],
    summary: 'The values of the fields.',
    example: ['values({ a: 1, b: 2 })', [1, 2]],
    run: (row) => Object.values(row).map((value) => value ?? null),
  }),
  defineFunction({
    name: 'entries',
    parameters: [self],
    summary: 'Each field as a list of its name and its value.',
    example: ['entries({ a: 1 })', [['a', 1]]],
    run: (row) => Object.entries(row).map(([name, value]) => [name, value ?? null]),
  }),
  defineFunction({
    name: 'fromEntries',
    parameters: [list('list')],
    summary: 'An object from a list of names and values; the reverse of `entries`.',
    example: ["fromEntries([['a', 1]])", { a: 1 }],
    run: (entries) =>
      Object.fromEntries(
        entries.map((entry) => {
          if (!Array.isArray(entry)) return refuse(`an item is ${describeType(entry)}, not [name, value]`);
          return [nameOf(entry[0] ?? null), entry[1] ?? null];
        }),
      ),
  }),
  defineFunction({
    name: 'has',
    parameters: [self, numberOrText('name')],
    summary: 'Whether a field exists, even if it is null.',
    example: ["has({ a: null }, 'a')", true],
    run: (row, name) => Object.hasOwn(row, String(name)),
  }),
  defineFunction({
    name: 'pick',
    parameters: [self, rest('names')],
    summary: 'The object with only the fields named, one by one or in a list.',
    example: ["pick({ a: 1, b: 2 }, 'a')", { a: 1 }],
    run(row, names) {
      const kept = namesOf(names).filter((name) => Object.hasOwn(row, name));
      return Object.fromEntries(kept.map((name) => [name, getField(row, name)]));
    },
  }),
  defineFunction({
    name: 'omit',
    parameters: [self, rest('names')],
    summary: 'The object without the fields named, one by one or in a list.',
    example: ["omit({ a: 1, b: 2 }, 'a')", { b: 2 }],
    run(row, names) {
      const dropped = new Set(namesOf(names));
      return Object.fromEntries(Object.entries(row).filter(([name]) => !dropped.has(name)));
    },
  }),
];

function nameOf(name: Value): string {
  if (typeof name === 'string' || isNumeric(name)) return String(name);
  return refuse(`the name of a field is ${describeType(name)}, not text`);
}

function namesOf(names: Value[]): string[] {
  return flatten(names).flatMap((name) => (name === null ? [] : nameOf(name)));
}

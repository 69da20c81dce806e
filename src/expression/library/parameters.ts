import { isNumeric } from '../../values/number.ts';
import { isRow, type Row, type Value } from '../../values/value.ts';
import type { Numeric } from '../operations/arithmetic.ts';

/** How the arrow function for a parameter is called. */
export interface Callback {
  given: readonly string[];
  /** How many of those it must name. */
  fewest: number;
  /** Whether it must give true, false or null. */
  isTest: boolean;
}

export interface Parameter<T = unknown> {
  name: string;
  /** The type, as messages name it. */
  expected: string;
  accepts: (value: unknown) => value is T;
  /** Null counts as leaving it out. */
  optional?: boolean;
  /** It takes all further arguments, as one list. */
  rest?: boolean;
  callback?: Callback;
  /** It takes `/…/`. With `always`, text is a pattern too. */
  patterns?: 'literal' | 'always';
  /** Refuses a literal when it is compiled, as the function would when it runs. */
  verify?: (text: string) => unknown;
}

const ofType =
  <T>(expected: string, accepts: (value: unknown) => value is T) =>
  (name: string, verify?: Parameter['verify']): Parameter<T> => ({ name, expected, accepts, verify });

export const text = ofType('text', (value) => typeof value === 'string');
export const number = ofType<Numeric>('a number', isNumeric);
export const integer = ofType('a whole number', (value): value is number => Number.isSafeInteger(value));
export const list = ofType<Value[]>('a list', Array.isArray);
export const object = ofType<Row>('an object', isRow);

/** Any value but null, so that null passes through the call. */
export const present = ofType('a value', (value): value is NonNullable<Value> => value !== null);
export const anything = ofType('a value', (_value): _value is Value => true);

export const numberOrText = ofType('a number or text', (value) => isNumeric(value) || typeof value === 'string');

export function optional<T>(parameter: Parameter<T>): Parameter<T | undefined> {
  return { ...parameter, optional: true };
}

export function rest(name: string): Parameter<Value[]> {
  return { ...list(name), rest: true };
}

function arrow<T>(name: string, callback: Callback): Parameter<T> {
  return { name, expected: 'an arrow function', accepts: (value): value is T => typeof value === 'function', callback };
}

export const test = arrow<(item: Value, index: number) => boolean>('item => condition', {
  given: ['item', 'index'],
  fewest: 0,
  isTest: true,
});

export const mapping = arrow<(item: Value, index: number) => Value>('item => value', {
  given: ['item', 'index'],
  fewest: 0,
  isTest: false,
});

export const reducer = arrow<(result: Value, item: Value, index: number) => Value>('(result, item) => value', {
  given: ['result', 'item', 'index'],
  fewest: 0,
  isTest: false,
});

export const comparison = arrow<(a: Value, b: Value) => Value>('(a, b) => number', {
  given: ['a', 'b'],
  fewest: 2,
  isTest: false,
});

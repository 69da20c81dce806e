import { parseJson } from './json.ts';
import { isNumeric, parseNumber } from './number.ts';
import { formatInstant, isDate, parseInstant } from './time.ts';
import { isRow, type Value } from './value.ts';

export const valueTypes = ['string', 'number', 'integer', 'boolean', 'date', 'datetime', 'object', 'array'] as const;
export type ValueType = (typeof valueTypes)[number];

interface Conversion {
  expected: string;
  /** Takes a value of the type, or text that spells one. Anything else is `undefined`. */
  convert(value: Value): Value | undefined;
}

const NESTING = 256;

function toNumber(value: Value): number | bigint | undefined {
  if (typeof value === 'string') return parseNumber(value);
  return isNumeric(value) ? value : undefined;
}

function fromJson(fits: (value: Value) => boolean): Conversion['convert'] {
  return (given) => {
    try {
      const value = typeof given === 'string' ? parseJson(given, NESTING) : given;
      return fits(value) ? value : undefined;
    } catch {
      return undefined;
    }
  };
}

/** How a parameter, which may arrive as text from a URL or a command line, gets its declared type. */
export const conversions: Readonly<Record<ValueType, Conversion>> = {
  string: { expected: 'text', convert: (value) => (typeof value === 'object' ? undefined : String(value)) },
  number: { expected: 'a number', convert: toNumber },
  integer: {
    expected: 'a whole number',
    convert(value) {
      const number = toNumber(value);
      return typeof number === 'bigint' || Number.isInteger(number) ? number : undefined;
    },
  },
  boolean: {
    expected: 'true or false',
    convert(value) {
      if (typeof value !== 'string') return typeof value === 'boolean' ? value : undefined;
      return /^(?:true|false)$/i.test(value) ? value.length === 4 : undefined;
    },
  },
  date: {
    expected: 'a date such as 2027-01-31',
    convert: (value) => (typeof value === 'string' && isDate(value) ? value : undefined),
  },
  datetime: {
    expected: 'a time such as 2027-01-31T08:30:00Z',
    convert(value) {
      const instant = typeof value === 'string' ? parseInstant(value) : undefined;
      return instant === undefined ? undefined : formatInstant(instant);
    },
  },
  object: { expected: 'a JSON object', convert: fromJson(isRow) },
  array: { expected: 'a JSON array', convert: fromJson(Array.isArray) },
};

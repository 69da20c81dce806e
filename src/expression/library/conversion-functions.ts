import { messageOf } from '../../values/data-error.ts';
import { parseJson, toJson } from '../../values/json.ts';
import { defaultLimits } from '../../values/limits.ts';
import { isNumeric, parseNumber } from '../../values/number.ts';
import type { Value } from '../../values/value.ts';
import { finite } from '../operations/arithmetic.ts';
import { refuse } from '../operations/site.ts';
import { toText } from '../operations/text.ts';
import { defineFunction } from './definition.ts';
import { anything, numberOrText, type Parameter, present, text } from './parameters.ts';

const flag: Parameter<string | boolean> = {
  name: 'value',
  expected: 'text',
  accepts: (value) => typeof value === 'string' || typeof value === 'boolean',
};

const flags = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

export const conversionFunctions = [
  defineFunction({
    name: 'number',
    parameters: [numberOrText('value')],
    summary: 'Reads decimal text as a number. Blank text gives null, and any other text is an error.',
    example: ["number('19.50')", 19.5],
    run(value) {
      if (typeof value !== 'string') return value;
      const digits = value.trim();
      if (digits === '') return null;
      return finite(parseNumber(digits) ?? refuse('the text is not a number like 12 or -0.5; test it with isNumber'));
    },
  }),
  defineFunction({
    name: 'isNumber',
    parameters: [anything('value')],
    summary: 'Whether a value is a number, or text that reads as one.',
    example: ["isNumber('n/a')", false],
    run: (value) => (typeof value === 'string' ? parseNumber(value.trim()) !== undefined : isNumeric(value)),
  }),
  defineFunction({
    name: 'text',
    parameters: [present('value')],
    summary: 'A value as text; a list or an object becomes JSON.',
    example: ['text(42)', '42'],
    run: toText,
  }),
  defineFunction({
    name: 'boolean',
    parameters: [flag],
    summary: 'Reads the text `true`, `yes`, `1`, `false`, `no` or `0`, in any case. Blank text gives null.',
    example: ["boolean('Yes')", true],
    run(value) {
      if (typeof value === 'boolean') return value;
      const word = value.trim().toLowerCase();
      return word === '' ? null : (flags.get(word) ?? refuse('the text is none of true, yes, 1, false, no and 0'));
    },
  }),
  defineFunction({
    name: 'type',
    parameters: [anything('value')],
    summary: 'One of `null`, `boolean`, `number`, `text`, `list` and `object`, as text.',
    example: ['type([1, 2])', 'list'],
    run(value) {
      if (value === null) return 'null';
      if (typeof value === 'string') return 'text';
      if (Array.isArray(value)) return 'list';
      return isNumeric(value) ? 'number' : typeof value;
    },
  }),
  defineFunction({
    name: 'isEmpty',
    parameters: [anything('value')],
    summary: 'Whether a value is null, or a text, list or object with nothing in it.',
    example: ["isEmpty('')", true],
    run(value) {
      if (typeof value !== 'object' || value === null) return value === null || value === '';
      return (Array.isArray(value) ? value : Object.keys(value)).length === 0;
    },
  }),
  defineFunction({
    name: 'parseJson',
    parameters: [text('text')],
    summary: 'Reads JSON, keeping large integers exact.',
    example: ['parseJson(\'{"a": [1]}\')', { a: [1] }],
    run: readJson,
  }),
  defineFunction({
    name: 'toJson',
    parameters: [anything('value')],
    summary: 'A value as compact JSON.',
    example: ['toJson({ a: [1] })', '{"a":[1]}'],
    run: toJson,
  }),
];

function readJson(json: string): Value {
  try {
    return parseJson(json, defaultLimits.nesting);
  } catch (error) {
    // The rest of the parser's message quotes the data.
    const [safe] =
      /^nested more than \d+ levels deep|^not valid JSON at line \d+, column \d+/.exec(messageOf(error)) ?? [];
    return refuse(`the text is ${safe ?? 'not valid JSON'}`);
  }
}

import { checkTextLength } from '../operations/bounds.ts';
import { refuse } from '../operations/site.ts';
import { defineMethod } from './definition.ts';
import { integer, optional, rest, text } from './parameters.ts';

const self = text('text');

export const textMethods = [
  defineMethod({
    name: 'toLowerCase',
    parameters: [self],
    summary: 'The text in lower case.',
    example: ["'Apple'.toLowerCase()", 'apple'],
    run: (text) => text.toLowerCase(),
  }),
  defineMethod({
    name: 'toUpperCase',
    parameters: [self],
    summary: 'The text in upper case.',
    example: ["'Apple'.toUpperCase()", 'APPLE'],
    run: (text) => text.toUpperCase(),
  }),
  defineMethod({
    name: 'trim',
    parameters: [self],
    summary: 'Removes white space from both ends.',
    example: ["' a '.trim()", 'a'],
    run: (text) => text.trim(),
  }),
  defineMethod({
    name: 'trimStart',
    parameters: [self],
    summary: 'Removes white space from the start.',
    example: ["' a '.trimStart()", 'a '],
    run: (text) => text.trimStart(),
  }),
  defineMethod({
    name: 'trimEnd',
    parameters: [self],
    summary: 'Removes white space from the end.',
    example: ["' a '.trimEnd()", ' a'],
    run: (text) => text.trimEnd(),
  }),
  defineMethod({
    name: 'includes',
    parameters: [self, text('part')],
    summary: 'Whether the text contains another.',
    example: ["'millrace'.includes('race')", true],
    run: (text, part) => text.includes(part),
  }),
  defineMethod({
    name: 'startsWith',
    parameters: [self, text('part')],
    summary: 'Whether the text starts with another.',
    example: ["'millrace'.startsWith('mill')", true],
    run: (text, part) => text.startsWith(part),
  }),
  defineMethod({
    name: 'endsWith',
    parameters: [self, text('part')],
    summary: 'Whether the text ends with another.',
    example: ["'report.csv'.endsWith('.csv')", true],
    run: (text, part) => text.endsWith(part),
  }),
  defineMethod({
    name: 'indexOf',
    parameters: [self, text('part'), optional(integer('start'))],
    summary: 'Where a part first stands, counting from 0; or -1.',
    example: ["'a-b-c'.indexOf('-')", 1],
    run: (text, part, start) => text.indexOf(part, start),
  }),
  defineMethod({
    name: 'lastIndexOf',
    parameters: [self, text('part')],
    summary: 'Where a part last stands; or -1.',
    example: ["'a-b-c'.lastIndexOf('-')", 3],
    run: (text, part) => text.lastIndexOf(part),
  }),
  defineMethod({
    name: 'at',
    parameters: [self, integer('index')],
    summary: 'The character at an index, or null. A negative index counts from the end.',
    example: ["'abc'.at(-1)", 'c'],
    run: (text, index) => text.at(index) ?? null,
  }),
  defineMethod({
    name: 'charAt',
    parameters: [self, integer('index')],
    summary: 'The character at an index, or empty text.',
    example: ["'abc'.charAt(0)", 'a'],
    run: (text, index) => text.charAt(index),
  }),
  defineMethod({
    name: 'slice',
    parameters: [self, optional(integer('start')), optional(integer('end'))],
    summary: 'The part from `start` up to, but not including, `end`. A negative index counts from the end.',
    example: ["'2027-01-31'.slice(0, 4)", '2027'],
    run: (text, start, end) => text.slice(start, end),
  }),
  defineMethod({
    name: 'substring',
    parameters: [self, integer('start'), optional(integer('end'))],
    summary: 'The part between two indexes. A negative index counts as 0.',
    example: ["'millrace'.substring(4)", 'race'],
    run: (text, start, end) => text.substring(start, end),
  }),
  defineMethod({
    name: 'concat',
    parameters: [self, rest('texts')],
    summary: 'The text with others after it.',
    example: ["'a'.concat('b', 'c')", 'abc'],
    run(text, others) {
      if (others.some((other) => other !== null && typeof other !== 'string')) {
        refuse('only text can be added to text; convert the rest with text(…)');
      }
      return others.includes(null) ? null : text + others.join('');
    },
  }),
  defineMethod({
    name: 'padStart',
    parameters: [self, integer('length'), optional(text('filler'))],
    summary: 'Fills the start up to a length, with spaces by default.',
    example: ["'42'.padStart(5, '0')", '00042'],
    run(text, length, filler) {
      checkTextLength(length);
      return text.padStart(length, filler);
    },
  }),
  defineMethod({
    name: 'padEnd',
    parameters: [self, integer('length'), optional(text('filler'))],
    summary: 'Fills the end up to a length, with spaces by default.',
    example: ["'ab'.padEnd(4, '.')", 'ab..'],
    run(text, length, filler) {
      checkTextLength(length);
      return text.padEnd(length, filler);
    },
  }),
  defineMethod({
    name: 'repeat',
    parameters: [self, integer('count')],
    summary: 'The text, a number of times.',
    example: ["'ab'.repeat(2)", 'abab'],
    run(text, count) {
      if (count < 0) refuse('the count is negative');
      checkTextLength(text.length * count);
      return text.repeat(count);
    },
  }),
  defineMethod({
    name: 'normalize',
    parameters: [self, optional(text('form', normalForm))],
    summary: 'The text in a Unicode normal form: `NFC` (the default), `NFD`, `NFKC` or `NFKD`.',
    example: ["'ﬁ'.normalize('NFKC')", 'fi'],
    run: (text, form = 'NFC') => text.normalize(normalForm(form)),
  }),
];

function normalForm(form: string): string {
  return /^NFK?[CD]$/.test(form) ? form : refuse('the form must be NFC, NFD, NFKC or NFKD');
}

import { messageOf } from '../../values/data-error.ts';
import { compilePattern, type Match, type Pattern } from '../../values/pattern.ts';
import { checkListLength, checkTextLength } from '../operations/bounds.ts';
import { refuse } from '../operations/site.ts';
import { defineFunction, defineMethod } from './definition.ts';
import { integer, optional, type Parameter, text } from './parameters.ts';

type Search = string | Pattern;

/** Data never holds a function, so it cannot pass for a pattern. */
const isSearch = (value: unknown): value is Search =>
  typeof value === 'string' ||
  (typeof value === 'object' && value !== null && 'test' in value && typeof value.test === 'function');

const search: Parameter<Search> = { name: 'search', expected: 'text or /…/', accepts: isSearch, patterns: 'literal' };
const pattern: Parameter<Search> = { ...search, name: 'pattern', patterns: 'always', verify: toPattern };
const self = text('text');

export const patternFunctions = [
  defineFunction({
    name: 'matches',
    parameters: [self, pattern],
    summary: 'Whether a pattern, given as `/…/` or as text, matches anywhere in the text.',
    example: ["matches('AB-123', /^[a-z]+-\\d+$/i)", true],
    run: (text, pattern) => toPattern(pattern).test(text),
  }),
];

export const patternMethods = [
  defineMethod({
    name: 'split',
    parameters: [self, { ...search, name: 'separator' }, optional(integer('limit'))],
    summary: 'The parts between the separators, which are text or `/…/`; at most `limit` of them.',
    example: ["'a, b,c'.split(/, ?/)", ['a', 'b', 'c']],
    run(text, separator, limit = Number.POSITIVE_INFINITY) {
      if (limit < 0) refuse('the limit is negative');
      const parts = split(text, separator);
      return parts.length > limit ? parts.slice(0, limit) : parts;
    },
  }),
  defineMethod({
    name: 'replace',
    parameters: [self, search, text('replacement')],
    summary: 'Replaces the first match, or with `/…/g` all. After a pattern, `$1`, `$<name>` and `$&` insert groups.',
    example: ["'Ada Lovelace'.replace(/(\\w+) (\\w+)/, '$2, $1')", 'Lovelace, Ada'],
    run: (text, search, replacement) =>
      replace(text, search, replacement, typeof search !== 'string' && search.flags.includes('g')),
  }),
  defineMethod({
    name: 'replaceAll',
    parameters: [self, search, text('replacement')],
    summary: 'Replaces every match, as `replace` does the first.',
    example: ["'1,234,567'.replaceAll(',', '')", '1234567'],
    run: (text, search, replacement) => replace(text, search, replacement, true),
  }),
  defineMethod({
    name: 'match',
    parameters: [self, pattern],
    summary: 'The first match and then its groups, or with `/…/g` every match; null if there is none.',
    example: ["'order 17'.match(/order (\\d+)/)", ['order 17', '17']],
    run(text, search) {
      const pattern = toPattern(search);
      if (!pattern.flags.includes('g')) {
        const [first] = pattern.matches(text);
        return first?.groups ?? null;
      }
      const found = everyMatch(text, pattern);
      return found.length > 0 ? found.map(([whole = null]) => whole) : null;
    },
  }),
  defineMethod({
    name: 'matchAll',
    parameters: [self, pattern],
    summary: 'Every match, each as a list of the match and its groups.',
    example: ["'a=1 b=2'.matchAll(/(\\w)=\\d/).map(match => match[1])", ['a', 'b']],
    run: (text, pattern) => everyMatch(text, toPattern(pattern)),
  }),
];

function toPattern(search: Search): Pattern {
  try {
    return typeof search === 'string' ? compilePattern(search) : search;
  } catch (error) {
    return refuse(messageOf(error));
  }
}

function everyMatch(text: string, pattern: Pattern): Match['groups'][] {
  const found: Match['groups'][] = [];
  for (const { groups } of pattern.matches(text)) checkListLength(found.push(groups));
  return found;
}

/** Enough parts to pass the bound on lists, without building them all. */
const MOST_PARTS = 2 ** 24;

function split(text: string, separator: Search): (string | null)[] {
  if (typeof separator === 'string') {
    const parts = text.split(separator, MOST_PARTS);
    checkListLength(parts.length);
    return parts;
  }
  if (text === '') return separator.test(text) ? [] : [text];
  const parts: (string | null)[] = [];
  let position = 0;
  for (const { start, end, groups } of separator.matches(text)) {
    if (end === position || start === text.length) continue;
    checkListLength(parts.push(text.slice(position, start), ...groups.slice(1)));
    position = end;
  }
  parts.push(text.slice(position));
  return parts;
}

function replace(text: string, search: Search, replacement: string, all: boolean): string {
  let result = '';
  let position = 0;
  for (const match of typeof search === 'string' ? occurrences(text, search) : search.matches(text)) {
    // After a search for plain text, the replacement is plain too: a "$" in the data stays a "$".
    const inserted = typeof search === 'string' ? replacement : expand(replacement, match, search);
    result += text.slice(position, match.start) + inserted;
    checkTextLength(result.length - match.end);
    position = match.end;
    if (!all) break;
  }
  return result + text.slice(position);
}

function* occurrences(text: string, part: string): Iterable<Match> {
  for (let from = 0; from <= text.length; ) {
    const start = text.indexOf(part, from);
    if (start < 0) return;
    yield { start, end: start + part.length, groups: [] };
    from = start + (part.length || 1);
  }
}

function expand(replacement: string, { groups }: Match, { groupNames }: Pattern): string {
  if (!replacement.includes('$')) return replacement;
  // As in JavaScript, `$10` is the first group and a zero unless there are ten groups.
  const references = groups.length > 10 ? /\$(?:[$&]|\d\d?|<\w+>)/g : /\$(?:[$&]|0?\d|<\w+>)/g;
  return replacement.replace(references, (reference) => {
    if (reference === '$$') return '$';
    if (reference === '$&') return groups[0] ?? '';
    const group = reference[1] === '<' ? groupNames.get(reference.slice(2, -1)) : Number(reference.slice(1));
    return group && group < groups.length ? (groups[group] ?? '') : reference;
  });
}

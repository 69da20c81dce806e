// What people type out of habit from JavaScript, Python or SQL, and what to write in its place.

const table = (entries: Record<string, string>): ReadonlyMap<string, string> => new Map(Object.entries(entries));

const values = table({
  undefined: 'null',
  None: 'null',
  NULL: 'null',
  nil: 'null',
  True: 'true',
  TRUE: 'true',
  False: 'false',
  FALSE: 'false',
  NaN: 'null; numbers are always finite',
  Infinity: 'a large number or null; numbers are always finite',
});

const calls = table({
  Number: 'number(x)',
  BigInt: 'number(x), which keeps large integers exact',
  parseFloat: 'number(x)',
  parseInt: 'trunc(number(x))',
  isNaN: '!isNumber(x)',
  String: 'text(x)',
  str: 'text(x)',
  Boolean: 'a comparison such as x != null, or boolean(x) for the text "true" or "false"',
  Date: 'now() or parseTime(x)',
  RegExp: 'matches(text, pattern)',
  encodeURIComponent: 'urlEncode(x)',
  decodeURIComponent: 'urlDecode(x)',
  btoa: 'base64(x)',
  atob: 'fromBase64(x)',
  len: 'x.length',
  length: 'x.length',
  count: 'x.length',
  avg: 'mean(list)',
  average: 'mean(list)',
  lower: 'x.toLowerCase()',
  upper: 'x.toUpperCase()',
  contains: 'x.includes(y)',
  coalesce: 'a ?? b',
  not: '!(x)',
  'Math.pow': 'a ** b',
  'Math.random': 'uuid() for a random id',
  'JSON.stringify': 'toJson(x)',
  'JSON.parse': 'parseJson(x)',
  'Date.now': 'now(), or toEpoch(now()) for milliseconds',
  'Date.parse': 'parseTime(x)',
  'Array.isArray': "type(x) == 'list'",
  'Array.from': 'range(count) or [...list]',
  'Object.assign': '{ ...a, ...b }',
  'Object.hasOwn': 'has(object, name)',
  'Number.isInteger': 'x % 1 == 0',
  'Number.parseFloat': 'number(x)',
  'Number.parseInt': 'trunc(number(x))',
});

const methods = table({
  toString: 'text(x)',
  toISOString: 'parseTime(x)',
  toLocaleString: 'formatNumber(x) or formatTime(x, format)',
  getTime: 'toEpoch(x)',
  getFullYear: 'timeParts(x).year',
  hasOwnProperty: 'has(object, name)',
  contains: 'x.includes(y)',
  lower: 'x.toLowerCase()',
  upper: 'x.toUpperCase()',
  strip: 'x.trim()',
  substr: 'x.slice(start, end)',
  length: 'x.length, without parentheses',
  localeCompare: 'compare(a, b), or sortBy(list, item => item.name)',
  test: 'matches(text, pattern)',
  forEach: 'list.map(item => …)',
  push: '[...list, item]',
  unshift: '[item, ...list]',
  pop: 'list.at(-1)',
  shift: 'list[0]',
  splice: 'list.slice(start, end)',
});

const syntax = table({
  '=': '"=" would assign; to compare, write "=="',
  typeof: 'there is no "typeof"; write type(x)',
  instanceof: 'there is no "instanceof"; write type(x)',
  in: 'there is no "in"; write list.includes(x) or has(object, name)',
  void: 'there is no "void"; write null',
  delete: 'there is no "delete"; write omit(object, name)',
  '+': '"+" does not convert; write number(x)',
  '&': 'there is no "&"; write "&&" for conditions, or "+" to join texts',
  '|': 'there is no "|"; write "||"',
  '^': 'there is no "^"; for a power, write "**"',
  NewExpression: 'there is no "new"; for a time, write now() or parseTime(x), and for distinct items, unique(list)',
  ThisExpression: 'there is no "this"; the record at hand is "row"',
  SequenceExpression: 'a comma cannot join expressions; for a list, write [a, b]',
  UpdateExpression: 'an expression cannot change a value; write x + 1 or x - 1',
  AssignmentExpression: 'an expression cannot change a value; leave out the "="',
  FunctionExpression: 'there is no "function"; write an arrow function, such as item => item.price',
  ArrowFunctionExpression: 'an arrow function can only be the argument of a method such as map or filter',
  TaggedTemplateExpression: 'an operator is missing before this template string',
});

export const hostObjects: ReadonlySet<string> = new Set('Math JSON Date Object Array Number String'.split(' '));

const instead = (kind: string, name: string, fix: string | undefined) =>
  fix && `unknown ${kind} "${name}"; write ${fix}`;

export const nameHabit = (name: string) => instead('name', name, values.get(name));
export const callHabit = (name: string) => instead('function', name, calls.get(name));
export const methodHabit = (name: string) => instead('method', name, methods.get(name));

/** `construct` is an operator, or the type of a node. */
export function forbidden(construct: string): string {
  const what = /^[A-Z]/.test(construct) ? 'this syntax' : `"${construct}"`;
  return syntax.get(construct) ?? `${what} is not allowed in an expression`;
}

/** Explains a syntax error from the text on each side of it. */
export function syntaxHabit(before: string, after: string): string | undefined {
  const word = /^(?:and|or)\b/i.exec(after)?.[0];
  const last = before.trimEnd();
  if (word) return `there is no "${word}"; write "${word.length === 3 ? '&&' : '||'}"`;
  if (/(?<![.\w])not$/i.test(last)) return 'there is no "not"; write "!"';
  if (/^(?:is|not)\b/i.test(after)) return 'to compare, write "==" or "!="';
  if (/^if\b/.test(after)) return 'there is no "if"; write condition ? a : b';
  if (last.endsWith('<') && after.startsWith('>')) return 'there is no "<>"; write "!="';
  if (last.endsWith('$') && after.startsWith('{{')) return 'this is already inside an expression; leave out "${{ }}"';
  if (/^\s*\{$/.test(before) && after.startsWith('{')) return 'an expression opens with "${{"; add the "$"';
  return /^[^=]*[^=!<>]=(?![=>])/.test(after) && !/['"`]/.test(after.split('=')[0] ?? '') ? forbidden('=') : undefined;
}

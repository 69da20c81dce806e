import { isDeepStrictEqual } from 'node:util';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Pair, visit, type YAMLMap } from 'yaml';
import {
  columnOf,
  dataOf,
  endOf,
  isEntries,
  lineEnd,
  lineStart,
  startOf,
  writeKey,
  writeValue,
} from './splice-text.ts';
import { keyName, parseTree } from './yaml.ts';

/** A change to one entry of a map. Maps that are missing on the way to it are made. */
export interface Edit {
  path: readonly string[];
  /** JSON data. `undefined` removes the entry. */
  value: unknown;
  /** A new entry goes above the first of these keys that its map has, or else last. */
  above?: readonly string[];
}

/** The edit cannot be made without changing something else. */
export class SpliceError extends Error {}

/**
 * Edits a YAML document as text, so that whatever the edit does not concern stays as it was written.
 * The result is read again, and differs from the original in that one entry only.
 */
export function splice(original: string, edit: Edit): string {
  const mark = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = original.slice(mark.length);
  const data = dataOf(text);
  if (data === undefined) throw new SpliceError('it is not valid YAML');
  const wanted = changed(data, edit.path, edit.value) ?? null;
  if (isDeepStrictEqual(data, wanted)) return original;
  const result = apply(text, edit, wanted);
  if (isDeepStrictEqual(dataOf(result), wanted)) return mark + result;
  throw new SpliceError(`${edit.path.join(' > ')} cannot be changed alone; an anchor or a merge key may share it`);
}

const entryOf = (data: unknown, key: string) => (isEntries(data) && Object.hasOwn(data, key) ? data[key] : null);

function changed(data: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  const row = isEntries(data) ? data : {};
  if (value === undefined && !Object.hasOwn(row, key)) return data;
  const inner = changed(entryOf(row, key), rest, value);
  if (inner !== undefined) return { ...row, [key]: inner };
  return Object.fromEntries(Object.entries(row).filter(([name]) => name !== key));
}

/** A document, and the habits that new lines in it follow. */
interface Page {
  text: string;
  newline: string;
  indent: number;
}

const replace = ({ text }: Page, start: number, end: number, by: string) => text.slice(0, start) + by + text.slice(end);
const insert = (page: Page, offset: number, added: string) => replace(page, offset, offset, added);
const newLine = ({ newline }: Page, column: number) => newline + ' '.repeat(column);
const afterColon = ({ text }: Page, pair: Pair) => text.indexOf(':', endOf(text, pair.key)) + 1;

function apply(text: string, edit: Edit, wanted: unknown): string {
  const tree = parseTree(text);
  const page = { text, newline: /\r?\n/.exec(text)?.[0] ?? '\n', indent: indentOf(text, tree) };
  if (!isMap(tree.contents)) throw new SpliceError('it does not hold a map');
  let map: YAMLMap = tree.contents;
  let data = wanted;
  for (const [depth, key] of edit.path.entries()) {
    const rest = edit.path.slice(depth + 1);
    const pair = map.items.find((item) => keyName(item.key) === key);
    data = entryOf(data, key);
    if (edit.value === undefined && rest.length === 0) return pair ? remove(page, map, pair) : text;
    // An entry that was merged in is overridden whole, so `data` has what it held too.
    if (!pair) return add(page, map, key, tail(page, map, data, rest.length), edit.above);
    const node = pair.value;
    const isEmptied = isEntries(data) && Object.keys(data).length === 0;
    const target = isAlias(node) ? node.resolve(tree) : node;
    const needsCopy = edit.value === undefined && rest.length === 1 && (isAlias(node) || isEmptied);
    if (rest.length === 0 || !isMap(target) || needsCopy) return overwrite(page, map, pair, data, rest.length);
    if (isAlias(node) || isShared(tree, target)) return apply(mergeInto(page, map, pair), edit, wanted);
    map = target;
  }
  return text;
}

function indentOf(text: string, { contents }: Document.Parsed): number {
  const outer = isMap(contents) ? contents.items : [];
  for (const { key, value } of outer) {
    if (isMap(value) && !value.flow) return Math.max(1, columnOf(text, value.items[0]?.key) - columnOf(text, key));
  }
  return 2;
}

function isShared(tree: Document.Parsed, map: YAMLMap): boolean {
  let found = false;
  if (map.anchor) {
    visit(tree, {
      Alias(_, alias) {
        found ||= alias.source === map.anchor && alias.resolve(tree) === map;
      },
    });
  }
  return found;
}

/** What follows the colon of an entry of `map`: `levels` of block maps, then values on one line. */
function tail(page: Page, map: YAMLMap, data: unknown, levels: number, depth = 1): string {
  const entries = isEntries(data) && levels > 0 && !map.flow ? Object.entries(data) : [];
  if (entries.length === 0) return ` ${writeValue(data, map.flow === true)}`;
  const start = newLine(page, columnOf(page.text, map.items[0]?.key) + depth * page.indent);
  return entries
    .map(([key, inner]) => `${start}${writeKey(key)}:${tail(page, map, inner, levels - 1, depth + 1)}`)
    .join('');
}

function add(page: Page, map: YAMLMap, key: string, written: string, above: readonly string[] = []): string {
  const { text } = page;
  const entry = `${writeKey(key)}:${written}`;
  const [first] = map.items;
  if (!first) return insert(page, startOf(map) + 1, ` ${entry}${text[startOf(map) + 1] === '}' ? ' ' : ''}`);
  const next = map.items.findIndex((item) => above.includes(keyName(item.key) ?? ''));
  const separator = map.flow ? ', ' : newLine(page, columnOf(text, first.key));
  if (next === 0) return insert(page, startOf(first.key), entry + separator);
  const end = endOf(text, map.items.at(next < 0 ? -1 : next - 1));
  return insert(page, map.flow ? end : lineEnd(text, end), separator + entry);
}

function overwrite(page: Page, map: YAMLMap, pair: Pair, data: unknown, levels: number): string {
  const { text } = page;
  const node = pair.value;
  const written = tail(page, map, data, levels);
  const end = endOf(text, pair);
  if (!isNode(node)) return insert(page, end, `:${written}`);
  const colon = afterColon(page, pair);
  const isEmpty = isScalar(node) && startOf(node) >= end;
  if (written.startsWith(page.newline)) {
    const last = lineEnd(text, end);
    return replace(page, colon, last, text.slice(isEmpty ? colon : end, last) + written);
  }
  if (isEmpty) return insert(page, colon, written);
  const isBlock = (isMap(node) || isSeq(node)) && !node.flow;
  if (!isBlock) return replace(page, startOf(node), end, written.slice(1));
  const comment = /\s+#.*/.exec(text.slice(colon, lineEnd(text, colon)))?.[0] ?? '';
  return replace(page, colon, lineEnd(text, end), written + comment);
}

function remove(page: Page, map: YAMLMap, pair: Pair): string {
  const { text } = page;
  const start = startOf(pair.key);
  const end = endOf(text, pair);
  if (map.flow) {
    const index = map.items.indexOf(pair);
    if (index > 0 && !text.slice(endOf(text, map.items[index - 1]), start).includes('#'))
      return replace(page, endOf(text, map.items[index - 1]), end, '');
    return replace(page, start, end + (/^\s*,? */.exec(text.slice(end))?.[0].length ?? 0), '');
  }
  const [first, last] = [lineStart(text, start), lineEnd(text, end)];
  if (last < text.length) return replace(page, first, text.indexOf('\n', last) + 1, '');
  return text.slice(0, first).replace(/\r?\n$/, '');
}

/** Puts a map that others share behind a merge key, so that entries beside it are this place's alone. */
function mergeInto(page: Page, map: YAMLMap, pair: Pair): string {
  const { text } = page;
  const [colon, end] = [afterColon(page, pair), endOf(text, pair)];
  const written = text.slice(colon, end);
  if (map.flow) return replace(page, colon, end, ` { <<:${written.replace(/^(?=\S)/, ' ')} }`);
  const indented = written.replace(/\n(?!\r?\n|$)/g, `\n${' '.repeat(page.indent)}`);
  return replace(page, colon, end, `${newLine(page, columnOf(text, pair.key) + page.indent)}<<:${indented}`);
}

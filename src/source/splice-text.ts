import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isPair, isSeq } from 'yaml';
import { readYaml } from './yaml.ts';

/** Whoever edits a file has loaded it under the project's own limits. */
const unlimited = { nesting: Infinity, yamlAliases: Infinity, yamlNodes: Infinity };

export function isEntries(data: unknown): data is Record<string, unknown> {
  return typeof data === 'object' && data !== null && !Array.isArray(data);
}

/** The document's data, or `undefined` if anything is wrong with it. */
export function dataOf(text: string): unknown {
  const { value, faults } = readYaml(text, unlimited);
  return faults.length === 0 ? value : undefined;
}

/** Text without quotes where that reads back as the same text. */
function scalar(text: string, isSafePlain: () => boolean): string {
  if (/[\p{C}\u2028\u2029]/u.test(text)) return JSON.stringify(text);
  if (isSafePlain()) return text;
  return text.includes('"') ? `'${text.replaceAll("'", "''")}'` : JSON.stringify(text);
}

const readsAs = (text: string, value: unknown) => isDeepStrictEqual(dataOf(text), value);

export function writeKey(key: string): string {
  return scalar(key, () => key !== '' && readsAs(`{ ${key}: 0 }`, { [key]: 0 }));
}

/** A value on one line. Fewer texts can go without quotes `inFlow`, that is inside `{ }` or `[ ]`. */
export function writeValue(value: unknown, inFlow: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => writeValue(item, true)).join(', ')}]`;
  if (isEntries(value)) {
    const entries = Object.entries(value).map(([key, inner]) => `${writeKey(key)}: ${writeValue(inner, true)}`);
    return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
  }
  // In digits alone, it would be read back as a bigint.
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  if (typeof value !== 'string') return String(value);
  return scalar(value, () => readsAs(inFlow ? `k: [${value}]` : `k: ${value}`, { k: inFlow ? [value] : value }));
}

export const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

/** Where a node or an entry ends, without the comments and the line break that follow it. */
export function endOf(text: string, node: unknown): number {
  if (isPair(node)) return Math.max(endOf(text, node.key), endOf(text, node.value));
  if ((isMap(node) || isSeq(node)) && !node.flow) return endOf(text, node.items.at(-1));
  const end = isNode(node) ? (node.range?.[1] ?? 0) : 0;
  // An empty value stands where its comment starts.
  if (end === startOf(node)) return text.slice(0, end).trimEnd().length;
  // A block scalar takes its last line break in.
  return text[end - 1] === '\n' ? end - (text[end - 2] === '\r' ? 2 : 1) : end;
}

export const lineStart = (text: string, offset: number) => (offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1);

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end < 0) return text.length;
  return text[end - 1] === '\r' ? end - 1 : end;
}

export const columnOf = (text: string, node: unknown) => startOf(node) - lineStart(text, startOf(node));

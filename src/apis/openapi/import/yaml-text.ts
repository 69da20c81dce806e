import { Document, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { hasExpression } from '../../../expression/template.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';

const WIDTH = 120;
/** More brackets than this on one line are hard to read. */
const FLOW_DEPTH = 2;

/** How many columns the value takes on one line; infinite if it should not stand on one. */
function flowWidth(value: Value, depth: number): number {
  if (typeof value === 'string')
    return value.includes('\n') ? Infinity : value.length + (/^[a-z][\w ./-]*$/i.test(value) ? 0 : 2);
  if (typeof value !== 'object' || value === null) return String(value).length;
  const isList = Array.isArray(value);
  // A list of scalars reads as one value.
  const left = isList && !value.some((item) => typeof item === 'object' && item !== null) ? depth : depth - 1;
  if (left < 0) return Infinity;
  const widths = Object.entries(value).map(
    ([key, inner]) => (isList ? 0 : flowWidth(key, 0) + 2) + flowWidth(inner, left) + 2,
  );
  return widths.reduce((sum, width) => sum + width, 2);
}

function textNode(text: string, room: number): Scalar {
  const node = new Scalar(text);
  // Block text cannot hold every character, nor blanks at its ends; and folding needs single spaces between words.
  const isOdd = /[^\P{C}\n]|[\u2028\u2029]|^\s|\s$/u.test(text);
  if (isOdd || text === '<<') node.type = Scalar.QUOTE_DOUBLE;
  else if (text.includes('\n')) node.type = Scalar.BLOCK_LITERAL;
  else if (text.length > room && / /.test(text))
    node.type = / {2}/.test(text) ? Scalar.BLOCK_LITERAL : Scalar.BLOCK_FOLDED;
  else if (hasExpression(text)) node.type = Scalar.QUOTE_DOUBLE;
  return node;
}

function keyNode(key: string): Scalar {
  if (/^[1-9]\d\d$/.test(key)) return new Scalar(Number(key));
  const node = textNode(key, Infinity);
  if (node.type) node.type = Scalar.QUOTE_DOUBLE;
  return node;
}

/** Writes `[a, b]`, though maps are written `{ a: b }`. */
class TightList extends YAMLSeq {
  override toString(...[context, ...rest]: Parameters<YAMLSeq['toString']>): string {
    return super.toString(context && { ...context, flowCollectionPadding: '' }, ...rest);
  }
}

/** Under these keys, a person writes each entry on a line of its own. */
const listings = new Set(['schemas', 'endpoints', 'properties', 'query', 'path', 'headers', 'responses']);

/** `room` is what is left of the line where the value starts. */
function toNode(value: Value, indent: number, room: number, isListing = false): Node {
  if (typeof value === 'string') return textNode(value, room);
  // YAML can hold numbers that JSON cannot.
  if (typeof value !== 'object' || value === null)
    return new Scalar(typeof value === 'number' && !Number.isFinite(value) ? null : value);
  const flow =
    room === Infinity || Object.keys(value).length === 0 || (!isListing && flowWidth(value, FLOW_DEPTH) <= room);
  const inner = (item: Value, used: number, key = '') =>
    toNode(item, indent + 2, flow ? Infinity : WIDTH - indent - used, listings.has(key) || /^[A-Z]+ \//.test(key));
  if (!isRow(value)) {
    const list = value.some(isRow) ? new YAMLSeq() : new TightList();
    return Object.assign(list, { flow, items: value.map((item) => inner(item, 2)) });
  }
  const items = Object.entries(value).map(([key, item]) => new Pair(keyNode(key), inner(item, key.length + 2, key)));
  return Object.assign(new YAMLMap(), { flow, items });
}

/** An API file, laid out as a person would write it. */
export function yamlText(api: Row): string {
  const document = new Document(undefined, { schema: 'core' });
  document.contents = toNode(api, 0, 0);
  const text = document.toString({ lineWidth: WIDTH, doubleQuotedMinMultiLineLength: Infinity });
  // Any text that looks like these keys is indented further.
  const [head = '', endpoints] = text.split(/^(?=endpoints:)/m);
  const spaced = endpoints?.replace(/(?<!^endpoints:)\n(?= {2}"?[A-Z]+ \/)/g, '\n\n');
  return head.replace(/^schemas:/m, '\n$&') + (spaced === undefined ? '' : `\n${spaced}`);
}

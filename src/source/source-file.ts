import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Pair } from 'yaml';
import type { Position, Problem } from './problem.ts';
import { isMergeKey, keyName, parseTree, readYaml, type YamlLimits } from './yaml.ts';

export type Path = readonly PropertyKey[];

/** Which part of an entry to point at: its key, its value, or a character of its text. */
export type Aim = 'key' | 'value' | number;

export interface Locator {
  locate(path: Path, aim: Aim): Position & { source: string };
}

/** A YAML file as data. Positions are rarely asked for, so its syntax tree is built again when they are. */
export class SourceFile implements Locator {
  readonly name: string;
  readonly text: string;
  /** `undefined` if the file is not readable YAML. */
  readonly value: unknown;
  readonly problems: readonly Problem[];
  #tree: WeakRef<Document.Parsed> | undefined;
  #lineStarts: number[] | undefined;

  constructor(name: string, text: string, limits: YamlLimits) {
    this.name = name;
    this.text = text;
    const { value, faults } = readYaml(text, limits);
    this.value = value;
    this.problems = faults.map(({ offset, message }) => ({ ...this.#position(offset), severity: 'error', message }));
  }

  /** The position of the value at `path`, or of the nearest one above it that exists. */
  locate(path: Path, aim: Aim): Position & { source: string } {
    const tree = this.#tree?.deref() ?? parseTree(this.text);
    this.#tree = new WeakRef(tree);
    let key: unknown;
    let node: unknown = tree.contents;
    for (const step of path) {
      const parent = isAlias(node) ? node.resolve(tree) : node;
      const entry = isSeq(parent)
        ? { key: undefined, value: parent.items[Number(step)] }
        : findPair(tree, parent, step);
      if (!entry?.key && !entry?.value) return this.#position(startOf(key ?? node));
      ({ key, value: node } = entry);
    }
    const isBlock = (isMap(node) || isSeq(node)) && !node.flow;
    if (key && (aim === 'key' || isBlock || !isNode(node))) return this.#position(startOf(key));
    if (typeof aim === 'number' && isScalar(node)) return this.#position(this.#within(node, String(node.value), aim));
    return this.#position(startOf(node));
  }

  /** Finds a character of a scalar's value in its source, stepping over quotes, escapes and indentation. */
  #within(scalar: Node, value: string, index: number): number {
    const [start = 0, end = 0] = scalar.range ?? [];
    const isBlock = /[|>]/.test(this.text[start] ?? '');
    let offset = isBlock ? this.text.indexOf('\n', start) : start - 1;
    for (const character of value
      .slice(0, index + 1)
      .replace(/\s/g, '')
      .split('')) {
      offset = this.text.indexOf(character, offset + 1);
      if (offset < 0 || offset >= end) return start;
    }
    return Math.max(start, offset);
  }

  #position(offset: number): Position & { source: string } {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)];
    const index = this.#lineStarts.findLastIndex((start) => start <= offset);
    const start = this.#lineStarts[index] ?? 0;
    const source = this.text.slice(start, this.#lineStarts[index + 1]).trimEnd();
    // An editor shows no byte order mark, and does not count it.
    const mark = start === 0 && source.startsWith('\uFEFF') ? 1 : 0;
    return {
      file: this.name,
      line: index + 1,
      column: Math.max(1, offset - start + 1 - mark),
      source: source.slice(mark),
    };
  }
}

function startOf(node: unknown): number {
  return isNode(node) ? (node.range?.[0] ?? 0) : 0;
}

/** A map's entry, written in it or merged into it. */
function findPair(tree: Document.Parsed, node: unknown, name: PropertyKey): Pair | undefined {
  const map = isAlias(node) ? node.resolve(tree) : node;
  if (!isMap(map)) return undefined;
  const written = map.items.findLast((pair) => keyName(pair.key) === String(name));
  if (written) return written;
  return map.items
    .filter((pair) => isMergeKey(pair.key))
    .flatMap(({ value }) => (isSeq(value) ? value.items : [value]))
    .map((merged) => findPair(tree, merged, name))
    .find((pair) => pair !== undefined);
}

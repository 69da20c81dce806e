import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { floodIn, tooDeep, tooManyNodes, type YamlLimits } from './yaml-limits.ts';
import { scalarTrap, syntaxTrap, type Trap, tagTrap } from './yaml-traps.ts';

export type { YamlLimits };

export interface ParsedYaml {
  /** Plain JSON data; `undefined` if the text could not be read at all. */
  value: unknown;
  faults: Trap[];
}

/** Duplicate keys are found by `readYaml`, since the library's own check takes quadratic time. */
export function parseTree(text: string): Document.Parsed {
  return parseDocument(text, {
    merge: true,
    intAsBigInt: true,
    uniqueKeys: false,
    prettyErrors: false,
    schema: 'core',
  });
}

export function isMergeKey(key: unknown): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}

/** A key as it was written, so that `200` and `1.10` stay those names. */
export function keyName(key: unknown): string | undefined {
  return isScalar(key) ? (key.source ?? String(key.value)) : undefined;
}

class LimitPassed extends Error {
  readonly offset: number;
  constructor(node: Node, message: string) {
    super(message);
    this.offset = node.range?.[0] ?? 0;
  }
}

/** Reads a YAML document as JSON data. Each alias becomes a copy, so no two parts of the result are shared. */
export function readYaml(text: string, limits: YamlLimits, findTraps = true): ParsedYaml {
  const flood = floodIn(text, limits);
  if (flood) return { value: undefined, faults: [flood] };
  const tree = parseTree(text);
  if (tree.errors.length > 0) return { value: undefined, faults: syntaxFaults(text, tree.errors, limits) };

  const faults: Trap[] = [];
  const anchors = new Map<string, Node>();
  const targets = new Map<Node, Node | undefined>();
  let nodes = 0;
  const fault = (node: Node, message: string) => faults.push({ offset: node.range?.[0] ?? 0, message });

  function convert(node: unknown, depth: number, copying: boolean, inFlow = false): unknown {
    if (isAlias(node)) {
      if (!targets.has(node)) targets.set(node, anchors.get(node.source));
      if (targets.size > limits.yamlAliases) {
        throw new LimitPassed(node, `more than ${limits.yamlAliases} aliases (limits.yamlAliases)`);
      }
      const target = targets.get(node);
      if (!target)
        fault(node, `no anchor "&${node.source}" stands above; if this is text, quote it: "*${node.source}"`);
      return convert(target, depth, true);
    }
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return null;
    if (++nodes > limits.yamlNodes) throw new LimitPassed(node, tooManyNodes(limits));
    if (!copying) inspect(node, inFlow);
    if (isScalar(node)) return scalarValue(node.value);
    if (depth >= limits.nesting) throw new LimitPassed(node, tooDeep(limits));
    if (isSeq(node)) return node.items.map((item) => convert(item, depth + 1, copying, node.flow));
    return convertMap(node, depth, copying);
  }

  function inspect(node: Node, inFlow = false): void {
    if (node.anchor) anchors.set(node.anchor, node);
    if (!findTraps) return;
    const plain = isScalar(node) && node.type === 'PLAIN' && node.tag === undefined;
    const trap = plain ? scalarTrap(text, node) : tagTrap(text, node.tag, node.range?.[0] ?? 0, inFlow);
    if (trap) faults.push(trap);
  }

  function convertMap({ items: pairs, flow }: YAMLMap, depth: number, copying: boolean): object {
    const entries = new Map<string, unknown>();
    const written = new Set<string>();
    for (const { key, value } of pairs) {
      const name = keyName(key);
      if (!isScalar(key) || name === undefined) {
        if (isMap(key) || isSeq(key) || isAlias(key))
          fault(key, 'a key must be text; an expression is written "${{ … }}"');
      } else if (isMergeKey(key)) {
        for (const merged of [convert(value, depth, copying)].flat()) {
          if (typeof merged !== 'object' || merged === null) fault(key, '"<<" merges a map, or a list of maps');
          else for (const entry of Object.entries(merged)) if (!entries.has(entry[0])) entries.set(...entry);
        }
      } else {
        if (!copying && typeof key.value === 'string') inspect(key);
        if (!copying && written.has(name)) fault(key, `the key "${name}" stands twice in this map`);
        written.add(name);
        entries.set(name, convert(value, depth + 1, copying, flow));
      }
    }
    return Object.fromEntries(entries);
  }

  try {
    return { value: convert(tree.contents, 0, false), faults };
  } catch (error) {
    if (error instanceof LimitPassed) return { value: undefined, faults: [error] };
    if (error instanceof RangeError) return { value: undefined, faults: [{ offset: 0, message: tooDeep(limits) }] };
    throw error;
  }
}

function scalarValue(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return value instanceof Date ? value.toISOString() : value;
}

const SYNTAX_FAULTS = 20;

/** One fault for each line: the parser reports a slip several times as it recovers. */
function syntaxFaults(text: string, errors: YAMLError[], limits: YamlLimits): Trap[] {
  if (errors.some((error) => error.code === 'RESOURCE_EXHAUSTION')) return [{ offset: 0, message: tooDeep(limits) }];
  const traps = new Map<number, Trap>();
  const others = new Map<number, Trap>();
  for (const { pos, code, message } of errors.slice(0, SYNTAX_FAULTS * 10)) {
    const line = text.lastIndexOf('\n', pos[0] - 1);
    const trap = syntaxTrap(text, pos[0]);
    if (trap) traps.set(line, trap);
    else if (!others.has(line)) {
      const reason =
        code === 'MULTIPLE_DOCS' ? 'a file holds one document; move what follows "---" to its own' : message;
      others.set(line, { offset: pos[0], message: `not valid YAML: ${reason}` });
    }
  }
  // What follows a trap is mostly its echo.
  const first = Math.min(...traps.keys());
  return [...traps.values(), ...[...others].flatMap(([line, fault]) => (line < first ? [fault] : []))].slice(
    0,
    SYNTAX_FAULTS,
  );
}

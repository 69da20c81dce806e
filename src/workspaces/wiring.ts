import { type Edge, type Graph, type GraphNode, MAIN, REJECTED } from '../pipeline/graph.ts';
import type { Ownership, Plan } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';
import { suggest, unknown } from '../source/suggest.ts';

/** A step as read from its file. It has no plan if it has a mistake, which has been reported. */
export interface Part {
  at: Cursor;
  id: string | undefined;
  kind: string;
  catch: readonly string[] | undefined;
  ports: readonly string[];
  plan: Plan | undefined;
}

const INPUT = -1;

interface Wire extends Edge {
  from: number;
  port: number;
  at: Cursor;
}

const portsOf = (part: Part) => ['', 'rejected', ...part.ports];

/** Connects the steps, and works out which records each may change in place. */
export function wire(parts: readonly Part[]): Graph | undefined {
  const ids = new Map<string, number>([['input', INPUT]]);
  parts.forEach(({ id, at }, index) => {
    if (id === 'input') at.at('id').error('"input" names the records that a run starts with; choose another id');
    else if (id !== undefined && ids.has(id)) at.at('id').error(`another step has the id "${id}"`);
    else if (id !== undefined) ids.set(id, index);
  });

  function connect(at: Cursor, to: number, side?: Edge['side']): Wire[] {
    if (typeof at.value !== 'string') return [];
    const [id = '', ...rest] = at.value.split('.');
    const from = ids.get(id);
    if (from === undefined) {
      const unnamed = parts.some((part) => part.kind === id && part.id === undefined);
      return (
        at.error(
          unnamed ? `no step has the id "${id}"; give that step one: "id: ${id}"` : unknown('step', id, ids.keys()),
        ) ?? []
      );
    }
    const part = parts[from];
    const ports = part ? portsOf(part) : [''];
    const port = ports.indexOf(rest.join('.'));
    if (port >= 0) return [{ from, port, to, side, at }];
    if (!part || part.plan)
      at.error(`"${id}" has no port "${rest.join('.')}"${suggest(rest.join('.'), ports.slice(1))}`, id.length + 1);
    return [];
  }

  const wires = parts.flatMap(({ at, plan }, to): Wire[] => {
    const sources = at.at('from').items();
    const main = sources.flatMap((source) => connect(source, to));
    if (sources.length === 0) main.push({ from: to - 1, port: MAIN, to, side: undefined, at });
    for (const [index, { from, port, at: source }] of main.entries()) {
      if (main.slice(0, index).some((other) => other.from === from && other.port === port))
        source.error('this is listed twice');
    }
    const sides = [plan?.side ?? []].flat();
    return [
      ...main,
      ...sides.flatMap((side, index) => side.items().flatMap((source) => connect(source, to, { index }))),
    ];
  });
  for (const { from, port, at } of wires) {
    const part = parts[from];
    if (port !== MAIN || !part?.plan?.portsOnly) continue;
    const example = `${part.id ?? '<id>'}.${part.ports.at(-1)}`;
    at.error(
      `nothing leaves by the main port of "${part.id ?? part.kind}"; read one of its ports, as in "from: ${example}"`,
    );
  }
  applyCatches(parts, wires);

  const order = sortTopologically(parts, wires);
  const nodes = parts.flatMap((part, index) => (part.plan ? toNode(part, part.plan, index, wires) : []));
  if (!order || nodes.length < parts.length) return undefined;
  assignOwnership(nodes, order, wires);
  return { nodes, input: sideInputsFirst(wires, order).map(toEdge) };
}

const toEdge = ({ to, side, codes }: Wire): Edge => ({ to, side, codes });

function toNode(part: Part, plan: Plan, index: number, wires: readonly Wire[]): GraphNode {
  const inputs = wires.filter(({ to }) => to === index);
  const outputs = wires.filter(({ from }) => from === index);
  return {
    name: part.id ?? part.kind,
    at: part.at.at(part.kind),
    plan,
    owns: 'shared',
    ports: portsOf(part).map((name, port) => ({ name, edges: outputs.filter((out) => out.port === port).map(toEdge) })),
    edges: outputs.map(toEdge),
    inputs: inputs.length,
    sideInputs: inputs.filter(({ side }) => side).length,
  };
}

function applyCatches(parts: readonly Part[], wires: readonly Wire[]): void {
  const rejections = wires.filter(({ port }) => port === REJECTED);
  parts.forEach(({ catch: codes, at, id }, index) => {
    if (!codes) return;
    const taken = rejections.filter(({ to }) => to === index);
    const narrowed = taken.length > 0 ? taken : rejections.filter(({ from }) => from === index);
    for (const edge of narrowed) edge.codes = codes.filter((code) => edge.codes?.includes(code) ?? true);
    if (narrowed.length > 0) return;
    at.at('catch').warn(`catch has no effect until a step has "from: ${id ?? '<id>'}.rejected"`, 'key');
  });
}

function sortTopologically(parts: readonly Part[], wires: readonly Wire[]): number[] | undefined {
  const waiting = parts.map((_, index) => wires.filter(({ to }) => to === index).length);
  const order = [INPUT, ...waiting.flatMap((count, index) => (count === 0 ? index : []))];
  for (const index of order) {
    for (const { from, to } of wires) {
      if (from !== index) continue;
      waiting[to] = (waiting[to] ?? 0) - 1;
      if (waiting[to] === 0) order.push(to);
    }
  }
  if (order.length > parts.length) return order.slice(1);
  const backward = wires.find(({ from, to }) => from >= to && !order.includes(from));
  return backward?.at.error('these steps read from each other in a circle');
}

const strength: readonly Ownership[] = ['shared', 'record', 'tree'];

function assignOwnership(nodes: readonly GraphNode[], order: readonly number[], wires: readonly Wire[]): void {
  function claim({ from, port }: Wire): number {
    const source = nodes[from];
    if (wires.filter((other) => other.from === from && other.port === port).length > 1) return 0;
    if (!source) return strength.indexOf('tree');
    // A rejected record is a copy of one that other branches may see.
    return strength.indexOf(port === REJECTED ? 'record' : (source.plan.gives?.(source.owns) ?? 'shared'));
  }
  for (const index of order) {
    const node = nodes[index];
    // A step whose rejects are read must leave them as they came.
    if (!node || node.ports[REJECTED]?.edges.length) continue;
    node.owns = strength[Math.min(...wires.filter(({ to, side }) => to === index && !side).map(claim))] ?? 'shared';
  }
}

/** The wires from `input`, those that lead to a side input first, so that no join has to hold its main records. */
function sideInputsFirst(wires: readonly Wire[], order: readonly number[]): Wire[] {
  const feeders = new Set<number>();
  const feedsSide = ({ side, to }: Wire) => side !== undefined || feeders.has(to);
  for (const index of order.toReversed()) {
    if (wires.some((out) => out.from === index && feedsSide(out))) feeders.add(index);
  }
  return wires.filter(({ from }) => from === INPUT).sort((a, b) => Number(feedsSide(b)) - Number(feedsSide(a)));
}

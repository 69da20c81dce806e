import { type Edge, type Graph, type GraphNode, MAIN } from '../pipeline/graph.ts';
import type { Plan } from '../pipeline/step.ts';
import { unknown } from '../source/suggest.ts';
import { plainAnswer } from '../steps/respond.ts';
import { invalid } from '../values/data-error.ts';

const dropping: Plan = { start: () => ({ batch() {} }) };
const passing: Plan = { start: (_, out) => ({ batch: (rows) => out.sendAll(rows) }) };

/**
 * A graph that answers with the records that leave one port, and runs only the steps that lead there.
 * `target` is a step's id, kind or number from 1, with `.<port>` after it for another port than the main one.
 */
export function inspecting(graph: Graph, target: string): Graph {
  const { nodes } = graph;
  const [name = '', portName = ''] = target.split('.');
  const found = /^\d+$/.test(name)
    ? nodes.filter((_, index) => index + 1 === Number(name))
    : nodes.filter((node) => node.name === name);
  const [step] = found;
  if (!step) throw invalid(unknown('step', name, new Set(nodes.map((node) => node.name))));
  if (found.length > 1) {
    throw invalid(
      `several steps are a "${name}"; give its number: ${found.map((node) => nodes.indexOf(node) + 1).join(' or ')}`,
    );
  }
  const port = step.ports.findIndex((candidate) => candidate.name === portName);
  if (port < 0)
    throw invalid(
      unknown(
        'port',
        portName,
        step.ports.slice(MAIN + 1).map((known) => known.name),
      ),
    );

  const needed = new Set([step]);
  for (const known of needed) {
    for (const node of nodes) if (node.edges.some(({ to }) => nodes[to] === known)) needed.add(node);
  }
  const edge: Edge = { to: nodes.length, side: undefined };
  const kept = nodes.map((node): GraphNode => {
    const plan = !needed.has(node) ? dropping : node.at.path.at(-1) === 'respond' ? passing : node.plan;
    if (node !== step) return { ...node, plan };
    const ports = node.ports.map((one, index) => (index === port ? { ...one, edges: [...one.edges, edge] } : one));
    return { ...node, plan, ports, owns: 'shared', edges: [...node.edges, edge] };
  });
  const ports = step.ports.slice(0, 2).map((one) => ({ ...one, edges: [] }));
  return {
    input: graph.input,
    nodes: [...kept, { ...step, plan: plainAnswer(step.at), ports, edges: [], inputs: 1, sideInputs: 0 }],
  };
}

import type { Cursor } from '../source/cursor.ts';
import { unknown } from '../source/suggest.ts';
import { type Merge, SUCCESS } from './automation.ts';

export interface Edge {
  node: string;
  port: string;
  at: Cursor;
}

/** Nodes, each with the ports by which its messages may lead here. */
type Lineage = Map<string, Set<string>>;

/** How the triggers and actions of one automation are joined. It reports unknown nodes and cycles, and drops them. */
export class Graph {
  readonly inputs = new Map<string, Edge[]>();
  /** For each merge, the node whose messages it waits on. */
  readonly #scopes = new Map<string, string>();
  readonly #ancestors = new Map<string, Lineage>();
  readonly #inScope = new Map<string, Lineage>();

  constructor(triggers: readonly string[], actions: ReadonlyMap<string, Cursor>) {
    const nodes = [...triggers, ...actions.keys()];
    const visit = (name: string, trail: readonly string[]): void => {
      const action = actions.get(name);
      if (!action || this.inputs.has(name)) return;
      const edges: Edge[] = [];
      for (const at of action.at('from').items()) {
        if (typeof at.value !== 'string') continue;
        const [node = '', port = SUCCESS] = at.value.split(/\.(.*)/);
        if (!nodes.includes(node)) at.error(unknown('trigger or action', node, nodes));
        else if (trail.includes(node)) {
          at.error(`these actions form a cycle: ${[node, ...trail.slice(trail.indexOf(node)).reverse()].join(' → ')}`);
        } else if (!edges.some((edge) => edge.node === node && edge.port === port)) {
          visit(node, [...trail, node]);
          edges.push({ node, port, at });
        }
      }
      this.#add(name, edges, action.at('merge'));
    };
    for (const name of actions.keys()) visit(name, [name]);
  }

  /** The messages that an action can read. Past a merge, those between it and its scope are many, and so gone. */
  inScope(name: string): Lineage {
    return this.#inScope.get(name) ?? new Map();
  }

  /** Each merge, with the outlets whose messages it waits on. */
  merges(): { merge: Merge; outlets: string[] }[] {
    return [...this.#scopes].map(([name, scope]) => {
      // Two merges side by side must not wait for each other.
      const excluded = [...this.#scopes].flatMap(([other, itsScope]) =>
        this.#follows(other, scope) && !this.#follows(name, other) && !this.#follows(itsScope, scope) ? other : [],
      );
      const awaits = [...this.inputs.keys()].filter(
        (node) => this.#follows(node, scope) && !excluded.some((other) => node === other || this.#follows(node, other)),
      );
      const counts = new Set(this.inputs.get(name)?.map(({ node }) => node));
      const ports = [...(this.#ancestors.get(name)?.get(scope) ?? [])];
      return { merge: { name, counts, awaits: new Set(awaits) }, outlets: ports.map((port) => `${scope}.${port}`) };
    });
  }

  #follows(node: string, earlier: string): boolean {
    return this.#ancestors.get(node)?.has(earlier) ?? false;
  }

  #add(name: string, edges: Edge[], merge: Cursor): void {
    this.inputs.set(name, edges);
    this.#ancestors.set(name, lineageOf(edges, this.#ancestors));
    const inScope = lineageOf(edges, this.#inScope);
    this.#inScope.set(name, inScope);
    const scope = merge.value;
    if (typeof scope !== 'string' || edges.length === 0) return;
    const ports = inScope.get(scope);
    if (ports) {
      this.#scopes.set(name, scope);
      this.#inScope.set(name, new Map([...this.inScope(scope), [scope, ports]]));
    } else merge.error(unknown('upstream trigger or action', scope, inScope.keys()));
  }
}

function lineageOf(edges: readonly Edge[], known: ReadonlyMap<string, Lineage>): Lineage {
  const lineage: Lineage = new Map();
  const add = (node: string, ports: Iterable<string>) =>
    lineage.set(node, new Set([...(lineage.get(node) ?? []), ...ports]));
  for (const { node, port } of edges) {
    for (const [earlier, ports] of known.get(node) ?? []) add(earlier, ports);
    add(node, [port]);
  }
  return lineage;
}

import type { Cursor } from '../source/cursor.ts';
import type { Ownership, Plan } from './step.ts';

export interface Edge {
  /** The index of the node that reads. */
  to: number;
  /** For a side input, which of the node's it is. */
  side: { index: number } | undefined;
  /** From a `rejected` port: the error codes that it takes, if not all. */
  codes?: readonly string[] | undefined;
}

export const MAIN = 0;
export const REJECTED = 1;

export interface GraphNode {
  /** The step's `id`, or else its kind. */
  name: string;
  at: Cursor;
  plan: Plan;
  owns: Ownership;
  /** In the order `MAIN`, `REJECTED`, then the step's own. */
  ports: { name: string; edges: Edge[] }[];
  /** Those of all its ports. */
  edges: Edge[];
  /** How many edges lead here, and how many of those are side ones. */
  inputs: number;
  sideInputs: number;
}

/** A workspace's steps in file order, wired without a cycle. */
export interface Graph {
  input: Edge[];
  nodes: GraphNode[];
}

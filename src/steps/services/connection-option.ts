import { setMaxListeners } from 'node:events';
import * as z from 'zod';
import type { Connection, ConnectionKind } from '../../connections/connection.ts';
import { compileText } from '../../expression/template.ts';
import type { Run } from '../../pipeline/run.ts';
import type { Linker } from '../../pipeline/step.ts';

export const connectionOption = z.string().min(1).describe('A connection from flow.config.yaml. It may use `params`.');

/** Compiles a step's `connection`. A run takes it at its first record, so that a missing secret only rejects records. */
export function compileConnection<Live extends Connection>(
  linker: Linker,
  kinds: readonly ConnectionKind<Live>[],
): (run: Run) => () => Live {
  const at = linker.at.at('connection');
  const name = compileText(at, linker.names);
  linker.connection(
    at,
    kinds.map(({ type }) => type),
  );
  return (run) => {
    let live: Live | undefined;
    return () => {
      live ??= holdConnection(run, name.evaluate(run.scope, null), kinds);
      return live;
    };
  };
}

const held = new WeakMap<Run, Map<string, Connection>>();

export function outermost(run: Run): Run {
  return run.request.parent ? outermost(run.request.parent) : run;
}

/** Held by the outermost run, since what a called run leaves to be committed still needs its connection. */
export function holdConnection<Live extends Connection>(
  run: Run,
  name: string,
  kinds: readonly ConnectionKind<Live>[],
): Live {
  const root = outermost(run);
  const connections = held.get(root) ?? new Map<string, Connection>();
  const key = `${kinds[0]?.type} ${name}`;
  held.set(root, connections);
  if (!connections.has(key)) connections.set(key, root.connection(name, kinds));
  // Each call in flight listens for the end of the run.
  setMaxListeners(0, run.deadline.signal);
  // The key covers the kinds.
  return connections.get(key) as Live;
}

import type { Entry } from '../store/store.ts';
import { parseJson, STORED_DEPTH, toJson } from '../values/json.ts';
import { isRow, type Row } from '../values/value.ts';
import { builtFile } from './built-file.ts';

/** Where the store keeps what each workspace remembers, under its name. */
export const stateSpace = 'state';

export function parseState(stored: string | undefined): Row {
  const state = stored === undefined ? null : parseJson(stored, STORED_DEPTH);
  return isRow(state) ? state : {};
}

/** For a run outside a server: lends it what these workspaces remember, and keeps what it made of that if it succeeds. */
export async function withState(
  storeFolder: string,
  workspaces: readonly string[],
  run: (states: Map<string, Row>) => Promise<void>,
): Promise<void> {
  if (workspaces.length === 0) return run(new Map());
  const { openStore } = await import('../store/open.ts');
  const store = await openStore(storeFolder, { worker: builtFile('store-worker'), exclusive: false });
  try {
    const stored = await store.entries(stateSpace);
    const states = new Map(workspaces.map((name) => [name, parseState(stored.get(name))]));
    const before = new Map([...states].map(([name, state]) => [name, toJson(state)]));
    await run(states);
    // Writing back what it only read would undo what a server's job remembered meanwhile.
    const after = [...states].map(([name, state]) => [name, toJson(state)] as const);
    await store.commit({ entries: stateEntries(after.filter(([name, json]) => json !== before.get(name))) });
  } finally {
    await store.close();
  }
}

export function stateEntries(states: Iterable<readonly [workspace: string, json: string]>): Entry[] {
  return [...states].map(([key, value]) => ({ space: stateSpace, key, value }));
}

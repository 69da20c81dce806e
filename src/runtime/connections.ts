import { createHash } from 'node:crypto';
import type * as z from 'zod';
import type { Connection, ConnectionContext, ConnectionKind } from '../connections/connection.ts';
import type { connectionSpec } from '../connections/connections.ts';
import { DataError, invalid } from '../values/data-error.ts';

/** The connections of one revision, with its secrets filled in. `missing` says why one cannot be used. */
export interface ConnectionSource {
  connections: Record<string, z.output<typeof connectionSpec> | { type: string; missing: string }>;
  context: Omit<ConnectionContext, 'name'>;
}

interface Shared {
  connection: Connection;
  holders: number;
}

/** The live connections of a process. Revisions that agree on a connection's settings share it. */
export class Connections {
  readonly #live = new Map<string, Shared>();
  readonly #keys = new WeakMap<ConnectionSource, Map<string, string>>();
  readonly #closing = new Set<Promise<void>>();
  /** Until `retain` says otherwise, every connection is wanted. */
  #wanted: ReadonlySet<string> | undefined;

  lease<Live extends Connection>(
    name: string,
    kinds: readonly ConnectionKind<Live>[],
    source: ConnectionSource,
  ): { connection: Live; release(): void } {
    const settings = Object.hasOwn(source.connections, name) ? source.connections[name] : undefined;
    // The name may come from a request, so it is shown only once it is known to be the project's own.
    if (!settings) throw invalid('flow.config.yaml has no connection of this name');
    const kind = kinds.find(({ type }) => type === settings.type);
    if (!kind) {
      const wanted = kinds.map(({ type }) => type).join(' or ');
      throw invalid(`the connection "${name}" is of type ${settings.type}, not ${wanted}`);
    }
    if ('missing' in settings) {
      throw new DataError('unavailable', `the connection "${name}" cannot be used: ${settings.missing}`);
    }

    const key = this.#keysOf(source).get(name) ?? name;
    const shared = this.#live.get(key) ?? { connection: kind.open(settings, { ...source.context, name }), holders: 0 };
    this.#live.set(key, shared);
    shared.holders++;
    let isHeld = true;
    return {
      // The key covers the type, so this kind opened it.
      connection: shared.connection as Live,
      release: () => {
        if (isHeld) shared.holders--;
        isHeld = false;
        this.#retire(key, shared);
      },
    };
  }

  /** Keeps the connections of this source. Any other closes once no run holds it. */
  retain(source: ConnectionSource): void {
    this.#wanted = new Set(this.#keysOf(source).values());
    for (const [key, shared] of this.#live) this.#retire(key, shared);
  }

  /** Closes every connection, held or not. */
  async close(): Promise<void> {
    this.#wanted = new Set();
    for (const [key, shared] of this.#live) this.#close(key, shared);
    await Promise.all(this.#closing);
  }

  #retire(key: string, shared: Shared): void {
    if (shared.holders === 0 && this.#wanted?.has(key) === false) this.#close(key, shared);
  }

  #close(key: string, shared: Shared): void {
    if (this.#live.get(key) !== shared) return;
    this.#live.delete(key);
    // Nothing can be done for a connection that does not close in good order.
    const closing = shared.connection.close().catch(() => {});
    this.#closing.add(closing);
    void closing.then(() => this.#closing.delete(closing));
  }

  #keysOf(source: ConnectionSource): Map<string, string> {
    const keys =
      this.#keys.get(source) ?? new Map(Object.keys(source.connections).map((name) => [name, keyOf(name, source)]));
    this.#keys.set(source, keys);
    return keys;
  }
}

/** Covers all that a live connection keeps of its source: where a file lies may change with `folders`. */
function keyOf(name: string, { connections, context }: ConnectionSource): string {
  const settings = connections[name];
  const file = settings?.type === 'sqlite' && 'url' in settings ? placeOf(String(settings.url), context) : undefined;
  return createHash('sha256')
    .update(JSON.stringify([name, settings, context.limits, file]))
    .digest('base64');
}

function placeOf(path: string, context: ConnectionSource['context']): unknown {
  try {
    return context.locate(path);
  } catch {
    // Its first use says why.
    return undefined;
  }
}

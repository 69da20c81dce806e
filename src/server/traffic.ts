import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

interface Connection {
  /** Answers leave a connection in order, so when its latest is sent, all are. */
  latest: ServerResponse | undefined;
  bytesRead: number;
  heardAt: number;
}

const SWEEP = 250;

/** Watches connections, not requests, which costs a request next to nothing: for stalled clients, and for a shutdown. */
export class Traffic {
  isDraining = false;
  /** `limits.stalledClient` */
  patience = Number.POSITIVE_INFINITY;
  readonly #connections = new Map<Socket, Connection>();

  watch(server: Server): void {
    server.on('connection', (socket) => {
      this.#connections.set(socket, { latest: undefined, bytesRead: 0, heardAt: performance.now() });
      socket.once('close', () => this.#connections.delete(socket));
    });
    const sweep = setInterval(() => this.#dropStalled(), SWEEP).unref();
    server.once('close', () => clearInterval(sweep));
  }

  note(outgoing: ServerResponse): void {
    const connection = this.#connections.get(outgoing.req.socket);
    if (connection) connection.latest = outgoing;
  }

  /** Resolves when the requests that are under way now have ended. Later ones cannot prolong the wait. */
  async drain(): Promise<void> {
    this.isDraining = true;
    const open = [...this.#connections].filter(([, { latest }]) => latest && !latest.writableFinished);
    await Promise.allSettled(
      open.map(([socket, { latest }]) => Promise.race([once(socket, 'close'), latest && once(latest, 'close')])),
    );
  }

  #dropStalled(): void {
    const now = performance.now();
    for (const [socket, connection] of this.#connections) {
      const { latest, bytesRead } = connection;
      // Node does not count a connection as idle before its first request, and browsers open such ones in advance.
      if (this.isDraining && socket.bytesRead === 0 && now - connection.heardAt > SWEEP) socket.destroy();
      const isAwaited = latest && !latest.req.complete && !socket.isPaused();
      if (socket.bytesRead !== bytesRead || (latest && !isAwaited))
        Object.assign(connection, { bytesRead: socket.bytesRead, heardAt: now });
      else if (isAwaited && now - connection.heardAt > this.patience) socket.destroy();
      // Only the socket's own timer can tell whether a long write is making progress.
      if (socket.writableLength > 0 && latest?.listenerCount('timeout') === 0) {
        latest.setTimeout(this.patience, () => socket.writableLength > 0 && socket.destroy());
      }
    }
  }
}

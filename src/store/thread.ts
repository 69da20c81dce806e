import { Worker } from 'node:worker_threads';
import { messageOf } from '../values/data-error.ts';
import { errorOf, type Fault, unavailable } from './faults.ts';
import type { Call, Operations } from './operations.ts';

export interface ThreadSettings {
  folder: string;
  exclusive: boolean;
}

export interface Request {
  id: number;
  name: keyof Operations;
  args: unknown[];
}

export type Reply = { id: number; value: unknown } | { id: number; fault: Fault };

/** Runs operations in a worker thread, and starts another when it dies. */
export function storeThread(entry: string, settings: ThreadSettings): { call: Call; close(): Promise<void> } {
  const waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  let worker: Worker | undefined;
  let lastId = 0;
  let closed = false;

  function start(): Worker {
    const started = new Worker(entry, { workerData: settings, execArgv: [] });
    let reason = 'it exited';
    let served = false;
    started.on('message', (reply: Reply) => {
      const caller = waiting.get(reply.id);
      waiting.delete(reply.id);
      if ('fault' in reply) return caller?.reject(errorOf(reply.fault));
      served = true;
      caller?.resolve(reply.value);
    });
    started.on('error', (error) => {
      reason = messageOf(error);
    });
    started.on('exit', () => {
      worker = undefined;
      for (const caller of waiting.values()) caller.reject(unavailable(`its thread stopped: ${reason}`));
      waiting.clear();
      // The lock went with the thread, so take it again now. If that fails, the next call tries, and says why.
      if (served && !closed) send('migrate').catch(() => {});
    });
    return started;
  }

  function send(name: keyof Operations, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (closed) throw unavailable('it is closed');
      const request: Request = { id: ++lastId, name, args };
      worker ??= start();
      worker.postMessage(request);
      waiting.set(request.id, { resolve, reject });
    });
  }

  return {
    // The thread answers with what the operation of that name returned.
    call: send as Call,
    async close() {
      const closing = worker && send('close');
      closed = true;
      // Whatever was acknowledged is on disk already, however this goes.
      await closing?.catch(() => {});
      await worker?.terminate();
    },
  };
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { faultOf } from './faults.ts';
import { type Operations, operationsOn } from './operations.ts';
import { openSqlite } from './sqlite.ts';
import type { Reply, Request, ThreadSettings } from './thread.ts';

// The entry of the one thread that touches SQLite.

const { folder, exclusive }: ThreadSettings = workerData;
const writes: Request[] = [];
const others: Request[] = [];
let operations: Operations | undefined;
let working = false;

async function open(): Promise<Operations> {
  const opened = operationsOn(openSqlite(folder, exclusive));
  try {
    await opened.migrate();
    return opened;
  } catch (error) {
    await opened.close();
    throw error;
  }
}

async function answer({ id, name, args }: Request): Promise<Reply> {
  try {
    if (name === 'close' && !operations) return { id, value: undefined };
    operations ??= await open();
    return { id, value: await Reflect.apply(operations[name], undefined, args) };
  } catch (error) {
    return { id, fault: faultOf(error) };
  }
}

/** Commits and other calls take turns, so that a commit waits for one read at most, and no read waits for ever. */
async function work(): Promise<void> {
  while (writes.length + others.length > 0) {
    const write = writes.shift();
    if (write) parentPort?.postMessage(await answer(write));
    const other = others.shift();
    if (other) parentPort?.postMessage(await answer(other));
    if (others.length > 0) await nextTurn();
  }
  working = false;
}

parentPort?.on('message', (request: Request) => {
  (request.name === 'write' ? writes : others).push(request);
  if (working) return;
  working = true;
  // By then, a commit that is behind this request on the port has been seen too.
  setImmediate(work);
});

import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { serverCore } from './machine.js';
import { launch } from './processes.js';
import { host, send } from './request.js';

const startLimitMs = 60_000;

export async function freePort() {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A request log can be too large to read whole. */
function endOf(log) {
  const file = openSync(log, 'r');
  const buffer = Buffer.alloc(2000);
  const length = readSync(file, buffer, 0, buffer.length, Math.max(0, fstatSync(file).size - buffer.length));
  closeSync(file);
  return buffer.toString('utf8', 0, length);
}

/**
 * Starts what `millrace()`, `hono()` or `nodeRed()` described, and resolves once `ready` answers 200.
 * Its output goes to a file, so that logging costs what it would in production.
 */
export async function startServer({ name, command, env, log, ready }, { pinned = true } = {}) {
  const port = await freePort();
  const core = pinned ? serverCore() : undefined;
  const output = openSync(log, 'a');
  const spawnedAt = performance.now();
  const child = launch(command(port), { core, env, stdio: ['ignore', output, output] });
  closeSync(output);

  while (child.alive() && performance.now() - spawnedAt < startLimitMs) {
    const answer = await send(port, { path: ready }).catch(() => undefined);
    if (answer?.status === 200) {
      return { name, port, pid: child.pid, stop: child.stop, startMs: performance.now() - spawnedAt };
    }
    await sleep(5);
  }
  const problem = child.alive() ? `did not answer ${ready} in time` : `exited (${await child.exited})`;
  throw new Error(`${name} ${problem}. Its log ends:\n${endOf(log)}`);
}

import { Worker } from 'node:worker_threads';
import { OUT_OF_MEMORY } from '../protocol.ts';

const INTERVAL = 50;

// Text, so that the thread needs no file of its own beside whichever bundle the engine is in.
const source = `
const { writeSync } = require('node:fs');
const { parent, memory, peak } = require('node:worker_threads').workerData;
const die = () => process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
setInterval(() => {
  if (process.ppid !== parent) die();
  const resident = process.memoryUsage.rss();
  if (resident > memory) {
    try { writeSync(2, '${OUT_OF_MEMORY}: ' + resident + ' bytes are resident\\n'); } finally { die(); }
  }
  Atomics.store(peak, 0, Math.max(Atomics.load(peak, 0), resident / 1024));
}, ${INTERVAL});
`;

/**
 * Kills the engine when its parent has died, or it holds more than `memory`. It is a thread, since a job may block the
 * event loop. The function that it gives tells the most bytes seen resident since it was last called, or 0 for no news.
 */
export function startWatchdog(parent: number, memory = Infinity): () => number {
  const peak = new Uint32Array(new SharedArrayBuffer(4));
  new Worker(source, { eval: true, execArgv: [], workerData: { parent, memory, peak } }).unref();
  return () => Atomics.exchange(peak, 0, 0) * 1024;
}

import { join } from 'node:path';
import { inBench } from './paths.js';

export function hono({ scratch }) {
  return {
    name: 'Hono',
    command: (port) => [process.execPath, inBench('peers/hono/server.js'), String(port)],
    log: join(scratch, 'hono.log'),
    ready: '/api/bench/ping',
  };
}

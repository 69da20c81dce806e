import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { arch, cpus, release, totalmem, type } from 'node:os';
import { inRepository } from './paths.js';

/** A container or a caller's `taskset` may rule out cores 0 and 1. */
function allowedCores() {
  const list = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1];
  return list.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}

export const serverCore = () => allowedCores()[0];
export const loadCore = () => allowedCores()[1];

export function requireTools() {
  if (process.platform !== 'linux') throw new Error('the benchmarks need Linux, for taskset and /proc');
  for (const tool of ['wrk', 'taskset', 'time', 'redis-server']) {
    if (spawnSync(tool, ['--version']).error) throw new Error(`${tool} is not on the PATH; install it first`);
  }
  if (allowedCores().length < 2) throw new Error('the benchmarks need two cores: one serves, one sends the load');
}

const versionOf = (folder) => JSON.parse(readFileSync(inRepository(`${folder}/package.json`), 'utf8')).version;

export function describeMachine(peers) {
  const wrk = spawnSync('wrk', ['--version'], { encoding: 'utf8' }).stdout.split(' ')[1];
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  const hono = `Hono ${versionOf('node_modules/hono')} (@hono/node-server ${versionOf('node_modules/@hono/node-server')})`;
  return [
    `- Hardware: ${cpus()[0].model}, ${allowedCores().length} cores, ${memory}; ${type()} ${release()} ${arch()}`,
    `- On Node ${process.versions.node}: Millrace ${versionOf('.')}, ${hono}`,
    `- On Node ${peers.nodeVersion}: Node-RED ${versionOf('bench/peers/node_modules/node-red')}`,
    `- BullMQ ${versionOf('bench/peers/node_modules/bullmq')} on Redis ${/v=(\S+)/.exec(spawnSync('redis-server', ['--version']).stdout)[1]}`,
    `- Load: wrk ${wrk}, one thread, 32 connections`,
  ].join('\n');
}

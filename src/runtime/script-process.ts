// The entry point of the process that a user's script runs in.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import { startWatchdog } from '../jobs/engine/watchdog.ts';
import { killGroup } from '../jobs/kill-group.ts';
import type { Bundle, ScriptResult, ScriptScope } from '../pipeline/scripts.ts';
import { errorCodes, messageOf, systemCode } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';
import type { Row, Value } from '../values/value.ts';
import type { FromScript, ToScript } from './scripts.ts';

type Script = (row: Row, context: ScriptScope & { log(...parts: unknown[]): void }) => unknown;

/** Lines wait here while a script holds the event loop, so their number has a bound. */
const UNSENT_LINES = 10_000;
const overflow: FromScript = { level: 'warn', message: 'the script logged too much at once; some lines are dropped' };
let unsent = 0;

const post = process.send?.bind(process);
// Some packages greet whatever parent they find, and the engine would take that for news of the run.
process.send = undefined;
const send = (message: FromScript, done = () => {}) => post?.(message, undefined, undefined, done);

function log(level: 'info' | 'warn' | 'error', parts: unknown[]): void {
  if (unsent > UNSENT_LINES) return;
  const line = ++unsent > UNSENT_LINES ? overflow : { level, message: format(...parts) };
  send(line, () => unsent--);
}

for (const [method, level] of [
  ['log', 'info'],
  ['info', 'info'],
  ['debug', 'info'],
  ['warn', 'warn'],
  ['error', 'error'],
] as const) {
  console[method] = (...parts) => log(level, parts);
}

async function load({ code }: Bundle): Promise<Script> {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-'));
  try {
    writeFileSync(join(folder, 'script.mjs'), code);
    const loading = import(pathToFileURL(join(folder, 'script.mjs')).href);
    const { default: script } = await loading;
    if (typeof script !== 'function') throw new Error('its default export is not a function');
    return script;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Nothing passes the record on, null drops it, and a list or a generator gives any number. */
async function recordsOf(result: unknown, row: Row): Promise<unknown[]> {
  if (result === undefined || result === null) return result === null ? [] : [row];
  if (typeof result !== 'object' || !(Symbol.asyncIterator in result || Symbol.iterator in result)) return [result];
  const records = [];
  // It has just been found iterable.
  for await (const record of result as AsyncIterable<unknown>) records.push(record);
  return records;
}

/** As `JSON.stringify` sees it, but for big integers. */
function plain(value: unknown): Value {
  if (typeof value === 'bigint' || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value !== 'object' || value === null)
    return typeof value === 'number' && Number.isFinite(value) ? value : null;
  if ('toJSON' in value && typeof value.toJSON === 'function') return plain(value.toJSON());
  if (Array.isArray(value)) return value.map(plain);
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, inner]) => (inner === undefined ? [] : [[name, plain(inner)]])),
  );
}

function refusal(error: unknown): Extract<ScriptResult, { code: string }> {
  const place = error instanceof Error && /\/millrace-project\/([^\s)]+:\d+):\d+/.exec(error.stack ?? '')?.[1];
  const code = errorCodes.find((known) => known === systemCode(error)) ?? 'failed';
  return { code, message: place ? `${messageOf(error)} (${place})` : messageOf(error) };
}

let script: Promise<Script> | undefined;
let peak = () => 0;
let usedBefore = 0;

async function work(rows: readonly Row[], scope: ScriptScope): Promise<ScriptResult[]> {
  const call = await script;
  const context = { ...scope, log: console.log };
  const results: ScriptResult[] = [];
  for (const row of rows) {
    while (unsent > UNSENT_LINES / 2) await nextTurn();
    try {
      results.push({ json: toJson(plain(await recordsOf(await call?.(row, context), row))) });
    } catch (error) {
      results.push(refusal(error));
    }
  }
  return results;
}

function usage() {
  const { user, system } = process.cpuUsage();
  const cpuTime = (user + system - usedBefore) / 1000;
  usedBefore = user + system;
  return { cpuTime, peakMemoryUsage: Math.max(peak(), process.memoryUsage.rss()) };
}

process.on('SIGINT', () => {}).on('SIGTERM', () => {});
process.on('disconnect', () => killGroup(process.pid));
process.on('uncaughtException', (error) => send({ fault: refusal(error).message }, () => process.exit(1)));
process.on('message', (message: ToScript) => {
  if ('bundle' in message) {
    peak = startWatchdog(message.parent, message.memory);
    usage();
    script = load(message.bundle);
  } else void work(message.rows, message.scope).then((results) => send({ results, usage: usage() }));
});

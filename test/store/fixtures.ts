import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, onTestFinished } from 'vitest';
import { openStore } from '../../src/store/open.ts';
import type { Ending, JobQuery, NewJob, Start, Store } from '../../src/store/store.ts';

// Under node_modules, so that the bundles find their packages.
mkdirSync('node_modules/.cache', { recursive: true });
const bundles = mkdtempSync(resolve('node_modules/.cache/store-'));
afterAll(() => rmSync(bundles, { recursive: true }));

export function bundle(entry: string): string {
  const outfile = join(bundles, `${entry.replaceAll('/', '-')}.mjs`);
  buildSync({ entryPoints: [entry], outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  return outfile;
}

export const worker = bundle('src/store/worker.ts');

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-store-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function opened(folder = scratchFolder(), options = {}): Promise<Store> {
  const store = await openStore(folder, { worker, exclusive: true, ...options });
  onTestFinished(() => store.close());
  return store;
}

export function newJob(fields: Partial<NewJob> = {}): NewJob {
  return {
    repository: 'shop',
    workspace: 'price',
    queue: 'Default',
    sourceType: 'fmeflow',
    sourceID: null,
    description: '',
    user: null,
    revision: 'r1',
    parameters: '{}',
    payload: null,
    timeQueued: 1000,
    ...fields,
  };
}

export function start(id: number, fields: Partial<Start> = {}): Start {
  return { id, attempt: 1, engineName: 'one', engineHost: 'host', timeStarted: 2000, ...fields };
}

export function ending(id: number, fields: Partial<Ending> = {}): Ending {
  return {
    id,
    attempt: 1,
    status: 'success',
    statusMessage: 'done',
    timeFinished: 3000,
    cpuTime: 5,
    peakMemoryUsage: 100,
    featureOutputCount: 7,
    steps: null,
    ...fields,
  };
}

export const everything: JobQuery = { sort: { by: 'timeQueued', descending: false }, limit: 1000, offset: 0 };

export async function add(store: Store, fields: Partial<NewJob> = {}): Promise<number> {
  const [id] = (await store.commit({ add: [newJob(fields)] })) ?? [];
  if (id === undefined) throw new Error('the job was not added');
  return id;
}

export async function* chunks(...parts: (string | Uint8Array)[]) {
  yield* parts;
}

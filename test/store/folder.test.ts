import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { folderBlobs } from '../../src/store/folder-blobs.ts';
import { StoreRefusal } from '../../src/store/open.ts';
import { add, bundle, chunks, ending, everything, newJob, opened, scratchFolder, start, worker } from './fixtures.ts';

const outage = { code: 'unavailable', disclosure: { status: 503 } };

async function refusalOf(folder: string): Promise<string> {
  const error = await opened(folder).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StoreRefusal);
  return error.message;
}

test('a second server is refused, while a command may read and write beside the first', async () => {
  const folder = join(scratchFolder(), 'new');
  const server = await opened(folder);
  await add(server);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(await refusalOf(folder)).toContain('another server');
  const command = await opened(folder, { exclusive: false });
  expect(await command.job(1)).toBeDefined();
  await command.commit({ entries: [{ space: 's', key: 'k', value: 'v' }] });
  expect(await server.entry('s', 'k')).toBe('v');
});

test('a newer format and a damaged file are refused with the reason', async () => {
  const folder = scratchFolder();
  await (await opened(folder)).close();
  new Sqlite(join(folder, 'store.db')).exec('update format set version = 99').close();
  expect(await refusalOf(folder)).toContain('format 99');
  writeFileSync(join(folder, 'store.db'), 'not a database'.repeat(99));
  expect(await refusalOf(folder)).toContain('damaged');
});

test('a folder that cannot be made is unavailable', async () => {
  await expect(opened(join(worker, 'store'))).rejects.toMatchObject(outage);
});

test('what was acknowledged survives kill -9, whole, and the lock does not', async () => {
  const folder = scratchFolder();
  const samples = JSON.stringify({ job: newJob(), end: ending(0) });
  const server = spawn(process.execPath, [bundle('test/store/busy-server.ts'), folder, worker, samples]);
  onTestFinished(() => void server.kill('SIGKILL'));
  let printed = '';
  server.stdout.on('data', (data) => {
    printed += data;
    if (printed.length > 3000) server.kill('SIGKILL');
  });
  expect(await once(server, 'close')).toEqual([null, 'SIGKILL']);

  const store = await opened(folder);
  const kept = new Set((await store.jobs({ ...everything, limit: 1e6 })).items.map((job) => job.id));
  expect(printed.split('\n').filter((id) => id && !kept.has(Number(id)))).toEqual([]);
  expect(await store.pending(0, 99)).toHaveLength(16);
});

test('a thread that dies is replaced, and the start that it held still fences', async () => {
  const folder = scratchFolder();
  const fragile = join(folder, 'fragile.mjs');
  writeFileSync(
    fragile,
    `import { parentPort } from 'node:worker_threads';
     import '${pathToFileURL(worker)}';
     parentPort.on('message', ({ args }) => JSON.stringify(args).includes('fatal') && process.exit(1));`,
  );
  const store = await opened(folder, { worker: fragile });
  const id = await add(store);
  store.started(start(id, { attempt: 2 }));
  await expect(add(store, { description: 'fatal' })).rejects.toMatchObject(outage);
  expect(await store.commit({ end: ending(id) })).toBeUndefined();
  expect(await refusalOf(folder)).toContain('another server');
});

test('a full disk acknowledges nothing, and the store recovers with what it held', async ({ skip }) => {
  const disk = scratchFolder();
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', disk]).status !== 0) skip('mounting needs root');
  onTestFinished(() => void spawnSync('umount', [disk]));
  const store = await opened(disk);
  const id = await add(store);
  expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(3e6))).toThrow('ENOSPC');

  store.started(start(id, { attempt: 2 }));
  store.log(id, [{ time: 1, level: 'info', message: 'x'.repeat(9e6) }]);
  store.log(id, [{ time: 1, level: 'info', message: 'held' }]);
  await expect(add(store)).rejects.toMatchObject(outage);
  await expect(store.blobs.write(chunks('x'))).rejects.toMatchObject(outage);
  expect(await store.jobs(everything)).toMatchObject({ totalCount: 1 });

  rmSync(join(disk, 'filler'));
  expect(await store.commit({ end: ending(id) })).toBeUndefined();
  expect(await store.jobLog(id, 0, 9)).toMatchObject([{ message: 'held' }]);
  expect(await add(store)).toBe(2);
});

test('a file that may not grow refuses a large change, and takes a small one', async () => {
  const folder = scratchFolder();
  const limited = join(folder, 'limited.mjs');
  writeFileSync(
    limited,
    `import { createRequire } from 'node:module';
     const { prototype } = createRequire(${JSON.stringify(worker)})('better-sqlite3');
     const { pragma } = prototype;
     prototype.pragma = function (...args) {
       pragma.call(this, 'max_page_count = 100');
       return pragma.apply(this, args);
     };
     await import('${pathToFileURL(worker)}');`,
  );
  const store = await opened(folder, { worker: limited, exclusive: false });
  await expect(add(store, { payload: 'x'.repeat(1e6) })).rejects.toMatchObject(outage);
  expect(await add(store)).toBe(1);
});

test('tidying shrinks the files, and removes stray blobs once they are a day old', async () => {
  const folder = scratchFolder();
  const store = await opened(folder);
  const [stray = '', named = '', young] = await Promise.all([1, 2, 3].map(() => store.blobs.write(chunks('x'))));
  for (const name of [stray, named]) utimesSync(join(folder, 'blobs', name), 1, 1);
  await add(store, { blobs: [named] });
  const ids = (await store.commit({ add: Array(1200).fill(newJob({ payload: 'x'.repeat(4000) })) })) ?? [];
  await Promise.all(ids.map((id) => store.commit({ end: ending(id) })));
  const size = () => statSync(join(folder, 'store.db')).size + statSync(join(folder, 'store.db-wal')).size;
  expect(size()).toBeGreaterThan(4e6);
  await store.tidy(3001);
  expect(size()).toBeLessThan(2e5);
  expect(readdirSync(join(folder, 'blobs')).sort()).toEqual([named, young].sort());
});

test('a blob is kept whole or not at all, and a name cannot leave the folder', async () => {
  const blobs = folderBlobs(scratchFolder());
  async function* broken() {
    yield 'half';
    throw new Error('cut off');
  }
  await expect(blobs.write(broken())).rejects.toThrow(/^cut off$/);
  const name = await blobs.write(chunks('a', new Uint8Array([98])));
  expect([await blobs.list(), await text(blobs.read(name))]).toEqual([[name], 'ab']);
  await expect(text(blobs.read('../store.db'))).rejects.toMatchObject({ code: 'invalid' });
  await expect(blobs.remove('../store.db')).rejects.toMatchObject({ code: 'invalid' });
});

import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import type { JobResult, LogLine, Store, StoredRevision } from '../../src/store/store.ts';
import { add, chunks, ending, everything, newJob, start } from './fixtures.ts';

const line = (message: string, level: LogLine['level'] = 'info'): LogLine => ({ time: 1, level, message });
const hour = 3_600_000;

function revision(id: string, appliedAt: number, content = id): StoredRevision {
  const bytes = new TextEncoder().encode(content);
  const files = [
    { path: 'z.yaml', version: content, location: '/p/z.yaml', size: bytes.length, bytes },
    { path: 'big.csv', version: 'big', location: '/p/big.csv', size: 5e9, bytes: undefined },
  ];
  return { id, appliedAt, files };
}

/** What every implementation of `Store` must do. `open` gives an empty one. */
export function storeSuite(open: () => Promise<Store>): void {
  test('a pending job comes back as it was added, with its attempts and strikes', async () => {
    const store = await open();
    const full = newJob({
      ...{ sourceID: 'shop', user: 'ann', payload: 'é\0', blobs: ['a', 'a'], locks: ['x'], parent: 9, run: 'r' },
      ...{ notBefore: 1, startBy: 2, endBy: 3, maxRuntime: 4, ticket: { id: 't', owner: null, keep: 0 } },
    });
    expect(await store.commit({ add: [full, newJob()] })).toEqual([1, 2]);
    store.started(start(1, { attempt: 2 }));
    store.requeued(1, 1);
    expect(await store.pending(0, 1)).toStrictEqual([{ ...full, id: 1, attempt: 2, strikes: 1 }]);
    expect(await store.pending(1, 9)).toStrictEqual([{ ...newJob(), id: 2, attempt: 0, strikes: 0 }]);
    expect(await store.job(1)).toMatchObject({ status: 'queued', engineName: null, timeStarted: null, locks: ['x'] });
  });

  test('an end takes hold once, with what follows it', async () => {
    const store = await open();
    const id = await add(store);
    const change = (value: string) => ({
      end: ending(id, { steps: '[]' }),
      add: [newJob()],
      entries: [{ space: 's', key: 'k', value }],
    });
    store.started(start(id));
    expect(await Promise.all([store.commit(change('1')), store.commit(change('2'))])).toEqual([[2], undefined]);
    expect(await store.commit(change('3'))).toBeUndefined();
    store.started(start(id, { attempt: 2 }));
    expect(await store.entry('s', 'k')).toBe('1');
    expect(await store.job(id)).toMatchObject({ ...start(id), ...ending(id), steps: '[]' });
    expect((await store.pending(0, 9)).map((job) => job.id)).toEqual([2]);
  });

  test('an attempt cannot end a job that has been started again', async () => {
    const store = await open();
    const id = await add(store);
    store.started(start(id));
    store.started(start(id, { attempt: 2 }));
    expect(await store.commit({ end: ending(id, { log: [line('late')] }), add: [newJob()] })).toBeUndefined();
    expect(await store.jobs(everything)).toMatchObject({ totalCount: 1, items: [{ status: 'running', lineCount: 0 }] });
  });

  test('an attempt whose start was lost still ends its job', async () => {
    const store = await open();
    const id = await add(store);
    expect(await store.commit({ end: ending(id, { attempt: 3 }) })).toEqual([]);
    expect(await store.job(id)).toMatchObject({ status: 'success', attempt: 3 });
  });

  test('a bad change fails whole, and its neighbours take hold', async () => {
    const store = await open();
    const ticket = { id: 'same', owner: null, keep: 1 };
    const outcomes = await Promise.allSettled(
      [[newJob({ ticket })], [newJob(), newJob({ ticket })], [newJob()]].map((jobs) => store.commit({ add: jobs })),
    );
    expect(outcomes).toMatchObject([{ value: [1] }, { status: 'rejected' }, { value: [2] }]);
  });

  test('a log is counted by level, and read from any line', async () => {
    const store = await open();
    const id = await add(store);
    const lines = [line('a'), line('b', 'warn'), line('c'), line('d', 'error'), line('e')];
    store.log(id, lines.slice(0, 3));
    store.log(id, []);
    store.log(99, lines);
    await store.commit({ end: ending(id, { log: lines.slice(3) }) });
    expect(await store.job(id)).toMatchObject({ lineCount: 5, warningCount: 1, errorCount: 1 });
    for (let at = 0; at < 7; at++) expect(await store.jobLog(id, at, 2)).toEqual(lines.slice(at, at + 2));
    expect(await store.jobLog(99, 0, 9)).toEqual([]);
  });

  test('the jobs of a run come in pages', async () => {
    const store = await open();
    await store.commit({ add: ['a', 'b', 'a', 'a'].map((run) => newJob({ run })) });
    expect(await store.jobsOfRun('a', 1, 1)).toMatchObject([{ id: 3, run: 'a' }]);
  });

  test('a ticket gives each kind of result until it expires', async () => {
    const store = await open();
    const bodies: JobResult['body'][] = ['text', '', new Uint8Array([0, 255]), new Uint8Array(), { blob: 'b' }, null];
    for (const [index, body] of bodies.entries()) {
      const id = await add(store, { ticket: { id: `t${index}`, owner: 'ann', keep: hour } });
      expect(await store.ticket(`t${index}`)).toMatchObject({ owner: 'ann', job: { id }, result: undefined });
      const result = { status: 200, headers: { a: 'b' }, body };
      await store.commit({ end: ending(id, { result, timeFinished: Date.now() }) });
      expect((await store.ticket(`t${index}`))?.result).toEqual(result);
    }
    await store.commit({ end: ending(await add(store, { ticket: { id: 'old', owner: null, keep: hour } })) });
    expect(await store.ticket('old')).toBeUndefined();
  });

  test('entries are replaced, removed and expire', async () => {
    const store = await open();
    const entry = (key: string, value: string | null, expiresAt?: number) => ({ space: 's', key, value, expiresAt });
    await store.commit({ entries: [entry('a', '1', 1), entry('b', '1'), entry('c', '1', 1)] });
    await store.commit({ entries: [entry('a', '2'), entry('b', null), entry('d', '', Date.now() + hour)] });
    expect(await store.entry('s', 'c')).toBeUndefined();
    await store.tidy(0);
    expect(Object.fromEntries(await store.entries('s'))).toEqual({ a: '2', d: '' });
    expect(await store.entries('other')).toEqual(new Map());
  });

  test('the latest revision is the one saved last, even if it was saved before', async () => {
    const store = await open();
    expect(await store.revision()).toBeUndefined();
    for (const saved of [revision('a', 3), revision('b', 2), revision('a', 1)]) await store.saveRevision(saved);
    expect(await store.revision()).toEqual(revision('a', 1));
    expect(await store.revision('b')).toEqual(revision('b', 2));
  });

  test('tidying keeps the latest revision, those of jobs, and those that a request may still be using', async () => {
    const store = await open();
    const saved = [revision('unused', 1, 'shared'), revision('r1', 2, 'shared'), revision('recent', 3)];
    for (const each of [...saved, revision('latest', Date.now())]) await store.saveRevision(each);
    await add(store);
    await store.tidy(0);
    expect(await Promise.all(saved.map(({ id }) => store.revision(id)))).toEqual([undefined, saved[1], saved[2]]);
    await store.tidy(Date.now() + 1);
    expect(await store.revision('recent')).toBeUndefined();
    expect(await store.revision()).toMatchObject({ id: 'latest' });
  });

  test('ids do not repeat after the history is emptied', async () => {
    const store = await open();
    await store.commit({ end: ending(await add(store), { log: [line('a')] }) });
    await store.tidy(3001);
    expect([await store.job(1), await store.jobLog(1, 0, 9), await store.totals()]).toEqual([undefined, [], []]);
    expect(await add(store)).toBe(2);
  });

  test('a blob goes with the last job that names it, and a result outlives the history', async () => {
    const store = await open();
    const [own = '', shared = '', expired = '', live = ''] = await Promise.all(
      ['own', 'shared', 'expired', 'live'].map((content) => store.blobs.write(chunks(content))),
    );
    await store.commit({ end: ending(await add(store, { blobs: [own, shared] })) });
    await add(store, { blobs: [shared] });
    for (const [blob, keep] of [[expired, 1] as const, [live, Date.now() + hour] as const]) {
      const id = await add(store, { ticket: { id: blob, owner: null, keep } });
      await store.commit({ end: ending(id, { result: { status: 200, headers: {}, body: { blob } } }) });
    }
    await store.tidy(3001);
    const read = (name: string) => text(store.blobs.read(name)).catch((error) => error.code);
    expect(await Promise.all([own, shared, expired, live].map(read))).toEqual([
      'notFound',
      'shared',
      'notFound',
      'live',
    ]);
    expect(await store.ticket(live)).toBeDefined();
  });

  test('closing writes what is waiting, and later calls are refused', async () => {
    const store = await open();
    const last = store.commit({ add: [newJob()] });
    await store.close();
    expect(await last).toEqual([1]);
    await expect(store.commit({})).rejects.toMatchObject({ code: 'unavailable' });
  });
}

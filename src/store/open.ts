import { resolve } from 'node:path';
import { reasonOf } from '../values/data-error.ts';
import { StoreRefusal, unavailable } from './faults.ts';
import { folderBlobs } from './folder-blobs.ts';
import { GroupCommit } from './group-commit.ts';
import type { Call } from './operations.ts';
import { makePrivateFolder } from './private-folder.ts';
import type { Store } from './store.ts';
import { storeThread } from './thread.ts';
import { tidy } from './tidy.ts';

export { StoreRefusal };

export interface StoreOptions {
  /** The path of the built `worker.ts`. */
  worker: string;
  /** Whether this is the folder's one server. Others may open the store beside it. */
  exclusive: boolean;
}

/** Once the store is open, a reason to refuse it is one more reason why a call cannot be served. */
function asOutage(error: unknown): never {
  throw error instanceof StoreRefusal ? unavailable(error.message) : error;
}

/** Rejects with a `StoreRefusal`, or with `unavailable` if the folder cannot be made or written. */
export async function openStore(folder: string, { worker, exclusive }: StoreOptions): Promise<Store> {
  await makePrivateFolder(folder).catch((error: unknown) => {
    throw unavailable(`cannot make ${folder}: ${reasonOf(error)}`);
  });
  const thread = storeThread(worker, { folder: resolve(folder), exclusive });
  try {
    await thread.call('migrate');
  } catch (error) {
    await thread.close();
    throw error;
  }

  const blobs = folderBlobs(resolve(folder));
  const writes = new GroupCommit((group) => thread.call('write', group).catch(asOutage));
  /** A call sees the writes that were made before it. */
  const call: Call = (name, ...args) =>
    writes
      .settled()
      .then(() => thread.call(name, ...args))
      .catch(asOutage);

  return {
    blobs,
    commit: (change) => writes.commit(change),
    started: (start) => writes.note({ start }),
    requeued: (id, strikes, isSuspect = false) => writes.note({ requeued: id, strikes, isSuspect }),
    log: (id, lines) => writes.note({ log: id, lines: [...lines] }),
    pending: (after, limit) => call('pending', after, limit),
    jobs: (query) => call('jobs', query),
    job: (id) => call('job', id),
    jobsOfRun: (run, after, limit) => call('jobsOfRun', run, after, limit),
    jobLog: (id, offset, limit) => call('jobLog', id, offset, limit),
    ticket: (id) => call('ticket', id, Date.now()),
    totals: () => call('totals'),
    entry: (space, key) => call('entry', space, key, Date.now()),
    entries: (space) => call('entries', space, Date.now()),
    saveRevision: (revision) => call('saveRevision', revision),
    revision: (id) => call('revision', id),
    tidy: (before) => tidy(call, blobs, before, Date.now()),
    async close() {
      await writes.close();
      await thread.close();
    },
  };
}

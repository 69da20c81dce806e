import { folderBlobs } from '../store/folder-blobs.ts';
import type { Store } from '../store/store.ts';

type Asked = Exclude<keyof Store, 'blobs' | 'started' | 'requeued' | 'log' | 'close'>;

/** A store that can be used before it is open, so that the server need not wait for it, and outlasts one that cannot open. */
export function lateStore(folder: string, open: () => Promise<Store>): Store & { open(): Promise<Store> } {
  let store: Store | undefined;
  let opening: Promise<Store> | undefined;

  function opened(): Promise<Store> {
    opening ??= open().then(
      (ready) => {
        store = ready;
        return ready;
      },
      (error) => {
        opening = undefined;
        throw error;
      },
    );
    return opening;
  }

  function forward<Name extends Asked>(name: Name): Store[Name] {
    const call = (target: Store, given: unknown[]) => Reflect.apply(target[name], target, given);
    // It passes its arguments and its promise through untouched.
    return ((...given: unknown[]) =>
      store ? call(store, given) : opened().then((ready) => call(ready, given))) as Store[Name];
  }

  return {
    open: opened,
    blobs: folderBlobs(folder),
    commit: forward('commit'),
    pending: forward('pending'),
    jobs: forward('jobs'),
    job: forward('job'),
    jobsOfRun: forward('jobsOfRun'),
    jobLog: forward('jobLog'),
    ticket: forward('ticket'),
    totals: forward('totals'),
    entry: forward('entry'),
    entries: forward('entries'),
    saveRevision: forward('saveRevision'),
    revision: forward('revision'),
    tidy: forward('tidy'),
    // These concern jobs, and there are none before the store is open.
    started: (start) => store?.started(start),
    requeued: (id, strikes) => store?.requeued(id, strikes),
    log: (id, lines) => store?.log(id, lines),
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

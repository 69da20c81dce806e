import type { FolderBlobs } from './folder-blobs.ts';
import type { Call } from './operations.ts';

/** How long something may wait for the job that will name it: a request can take hours to upload. */
const grace = 24 * 60 * 60 * 1000;
const blobsInStep = 200;

async function removeAll(blobs: FolderBlobs, names: readonly string[]): Promise<void> {
  for (const name of names) await blobs.remove(name);
}

async function removeStrayBlobs(call: Call, blobs: FolderBlobs, before: number): Promise<void> {
  const names = await blobs.list();
  for (let start = 0; start < names.length; start += blobsInStep) {
    for (const name of await call('unnamedBlobs', names.slice(start, start + blobsInStep))) {
      if (((await blobs.writtenAt(name)) ?? before) < before) await blobs.remove(name);
    }
  }
}

export async function tidy(call: Call, blobs: FolderBlobs, before: number, now: number): Promise<void> {
  // This comes first since it needs no room on the disk. It also finds what a crash in the steps below left behind.
  await removeStrayBlobs(call, blobs, now - grace);

  for (let more = true; more; ) {
    const step = await call('removeExpiredTickets', now);
    await removeAll(blobs, step.blobs);
    more = step.more;
  }
  const ranges = await call('oldRanges', before);
  for (const { first, last } of ranges) {
    for (let next = first; next <= last; ) {
      const step = await call('removeOldJobs', next, before);
      await removeAll(blobs, step.blobs);
      next = step.next;
    }
  }
  if (ranges.length > 0) await call('removeUnusedCohorts');
  while (await call('removeExpiredEntries', now));
  while (await call('removeUnusedRevision', Math.max(before, now - grace)));
  while (await call('reclaim'));
}

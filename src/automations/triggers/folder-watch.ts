import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { watch as watchNatively } from 'chokidar';
import { DataError, reasonOf } from '../../values/data-error.ts';
import type { Watch } from '../trigger.ts';
import type { DirectoryOptions } from './directory.ts';
import { moveFile, nameTest, stampAt, stampsIn } from './folder-files.ts';

/** An event is only a hint to look, and this backs it up. */
const BACKUP_POLL = 5000;
const MOVE_POLL = 250;
/** A file that is being written sends a stream of events. */
const LEAST_PAUSE = 20;
const FIRED_TOGETHER = 64;

/** The version of a file that was last acted on, and the run that it began. */
interface Seen {
  stamp: string;
  run?: string;
}

/** Returns if the folder moves to another place on disk, to be called again. */
export async function watchFolder(options: DirectoryOptions, watch: Watch): Promise<void> {
  const { path, settle, poll, moveTo, events } = options;
  const { clock, signal } = watch;
  const location = watch.locate(path);
  const counts = nameTest(options.match);
  const keyOf = (name: string) => `${path}/${name}`;
  const seen = new Map<string, Seen>();
  for (const [key, value] of await watch.recall()) {
    const name = key.slice(path.length + 1);
    if (key === keyOf(name) && !name.includes('/') && counts(name)) seen.set(name, JSON.parse(value));
  }
  let changing = new Map<string, { stamp: string | undefined; since: number }>();

  async function act(name: string, stamp: string | undefined): Promise<void> {
    const event = stamp === undefined ? 'delete' : seen.has(name) ? 'modify' : 'create';
    const notes = (run?: string) => [{ key: keyOf(name), value: stamp ? JSON.stringify({ stamp, run }) : null }];
    let run: string | undefined;
    if (events.includes(event)) run = await watch.fire({ path: keyOf(name), name, event }, notes);
    else await watch.note(notes());
    if (stamp === undefined) seen.delete(name);
    else seen.set(name, { stamp, run });
  }

  /** Resolves with how soon there is reason to look again. */
  async function look(): Promise<number> {
    const stamps = await stampsIn(location, counts).catch((error) => {
      throw new DataError('unavailable', `${path} cannot be read: ${reasonOf(error)}`);
    });
    const now = clock.now();
    const before = changing;
    const due: string[] = [];
    let soonest = Infinity;
    changing = new Map();
    for (const name of new Set([...stamps.keys(), ...seen.keys()])) {
      const stamp = stamps.get(name);
      if (stamp === seen.get(name)?.stamp) continue;
      const earlier = before.get(name);
      const since = earlier && earlier.stamp === stamp ? earlier.since : now;
      if (now - since >= settle) due.push(name);
      else {
        changing.set(name, { stamp, since });
        soonest = Math.min(soonest, since + settle - now);
      }
    }
    while (due.length > 0) {
      // All must have ended before a fault is passed on, or the next call would miss a note that is on its way.
      const acts = due.splice(0, FIRED_TOGETHER).map((name) => act(name, stamps.get(name)));
      await Promise.allSettled(acts);
      await Promise.all(acts);
    }
    return moveTo === undefined ? soonest : Math.min(soonest, await moveFinished(watch.locate(moveTo)));
  }

  async function moveFinished(target: string): Promise<number> {
    let soonest = Infinity;
    for (const [name, { stamp, run }] of seen) {
      const status = run && (await watch.statusOf(run));
      if (status === 'running') soonest = poll ?? MOVE_POLL;
      if (!run || status !== 'success' || (await stampAt(join(location, name))) !== stamp) continue;
      try {
        await moveFile(location, target, name, run);
      } catch (error) {
        // Files that arrive meanwhile must still be taken up.
        watch.log.write('error', `${keyOf(name)} cannot be moved to ${moveTo}: ${reasonOf(error)}`);
        seen.set(name, { stamp });
        continue;
      }
      await watch.note([{ key: keyOf(name), value: null }]);
      seen.delete(name);
    }
    return soonest;
  }

  // A folder that once held files and is now gone may be a drive that is not mounted.
  if (seen.size === 0) await mkdir(location, { recursive: true }).catch(() => {});
  let hint = new AbortController();
  const wake = () => hint.abort();
  const native = poll === undefined ? watchNatively(location, { depth: 0, ignoreInitial: true }) : undefined;
  native?.on('all', wake).on('ready', wake).on('error', wake);
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted && watch.locate(path) === location) {
      hint = new AbortController();
      const soonest = await look();
      await clock.sleep(Math.min(soonest, poll ?? BACKUP_POLL), hint.signal);
      if (hint.signal.aborted) await clock.sleep(LEAST_PAUSE, signal);
    }
  } finally {
    signal.removeEventListener('abort', wake);
    await native?.close();
  }
}

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FSWatcher } from 'chokidar';
import { isIgnored, isSame, scan } from '../project/scan.ts';
import { configNames, projectFolders, type Snapshot } from '../project/snapshot.ts';

/** Two scans this far apart must agree. A writer that pauses for under 50 ms is then never caught half way. */
const QUIET = 55;
/** The same, while git holds its lock. It may be stale, or kept for as long as an editor is open. */
const QUIET_UNDER_LOCK = 5000;
const POLL = 1000;
/** A large project is polled more rarely, so that polling takes no more than this share of the time. */
const POLL_SHARE = 0.02;

/**
 * Reports a project's files whenever they have changed and come to rest, and at each poll besides.
 * An event from the file system is only a hint to look; the poll finds what gives none, such as a swapped root link.
 */
export class Watcher {
  readonly #directory: string;
  readonly #report: (snapshot: Snapshot, changed: boolean) => void;
  readonly #onError: (error: unknown) => void;
  #snapshot: Snapshot;
  #events: FSWatcher | undefined;
  #poll: NodeJS.Timeout | undefined;
  #busy = false;
  #again = false;
  #closed = false;

  constructor(
    directory: string,
    first: Snapshot,
    report: (snapshot: Snapshot, changed: boolean) => void,
    onError: (error: unknown) => void,
  ) {
    this.#directory = directory;
    this.#snapshot = first;
    this.#report = report;
    this.#onError = onError;
    this.#listen(first.root).catch(onError);
    this.#poll = setTimeout(() => this.#hint(), POLL);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#poll);
    await this.#events?.close();
  }

  async #listen(root: string): Promise<void> {
    const { watch } = await import('chokidar');
    if (this.#closed) return;
    const previous = this.#events;
    const watched = [...configNames, ...projectFolders, '.env'];
    const ignored = (path: string) => {
      const [top = '', ...below] = relative(root, path).split(sep);
      return top !== '' && (!watched.includes(top) || below.some(isIgnored));
    };
    const hint = () => this.#hint();
    this.#events = watch(root, { ignored, ignoreInitial: true, atomic: false })
      // The raw event comes before chokidar has looked at the file, and is never held back.
      .on('raw', (_, name, details) => isOurs(root, watched, name ?? '', details) && hint())
      .on('all', hint)
      .on('ready', hint)
      .on('error', () => {});
    await previous?.close();
  }

  #hint(): void {
    this.#again = true;
    if (this.#busy || this.#closed) return;
    this.#busy = true;
    clearTimeout(this.#poll);
    let cost = 0;
    this.#settle((spent) => (cost = spent))
      .catch(this.#onError)
      .finally(() => {
        this.#busy = false;
        if (this.#closed) return;
        if (this.#again) this.#hint();
        else this.#poll = setTimeout(() => this.#hint(), Math.max(POLL, cost / POLL_SHARE));
      });
  }

  async #settle(onScan: (milliseconds: number) => void): Promise<void> {
    // A burst of events costs one scan.
    await sleep(1);
    let latest = this.#snapshot;
    let since = performance.now();
    while (!this.#closed) {
      this.#again = false;
      const start = performance.now();
      const next = scan(this.#directory, latest);
      onScan(performance.now() - start);
      if (!isSame(latest, next)) [latest, since] = [next, performance.now()];
      else if (latest === this.#snapshot) return this.#report(latest, false);
      else if (start - since >= (isLocked(next.root) ? QUIET_UNDER_LOCK : QUIET - 2)) break;
      await sleep(QUIET);
    }
    if (this.#closed) return;
    if (latest.root !== this.#snapshot.root) this.#listen(latest.root).catch(this.#onError);
    this.#snapshot = latest;
    this.#report(latest, true);
  }
}

/** The root also holds files that change all the time, such as a log. */
function isOurs(root: string, watched: readonly string[], name: string, details: unknown): boolean {
  const isInRoot =
    typeof details === 'object' && details !== null && 'watchedPath' in details && details.watchedPath === root;
  return !isInRoot || watched.includes(name) || name === '..data';
}

/** Whether git is changing the work tree that holds this folder. */
function isLocked(folder: string): boolean {
  const git = join(folder, '.git');
  try {
    // In a linked work tree, `.git` is a file that names the real folder.
    const real = statSync(git).isFile()
      ? resolve(folder, readFileSync(git, 'utf8').replace('gitdir:', '').trim())
      : git;
    return existsSync(join(real, 'index.lock'));
  } catch {
    return dirname(folder) !== folder && isLocked(dirname(folder));
  }
}

import { isUnavailable } from './faults.ts';
import type { Change } from './store.ts';
import type { Note, Write } from './writes.ts';

type Outcome = number[] | undefined;

interface Waiter {
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

type Queued = { write: Note; waiter?: undefined } | { write: Change; waiter: Waiter };

const retryAfter = 1000;
/** Nobody waits for a note, and a sync of its own would hold up the commits right behind it, so it waits for one. */
const noteLinger = 5;
/** In characters, with an allowance for each line. */
const heldLogSize = 8 * 1024 * 1024;

/** What is worth keeping through an outage: each job's last start and last return to its queue, and the newest logs. */
function worthKeeping(notes: readonly Note[]): Note[] {
  const seen = new Set<string>();
  let room = heldLogSize;
  const kept = notes.toReversed().filter((note) => {
    if ('log' in note) {
      const size = note.lines.reduce((sum, line) => sum + line.message.length + 64, 0);
      if (size > room) return false;
      room -= size;
      return true;
    }
    const key = 'start' in note ? `start ${note.start.id}` : `requeued ${note.requeued}`;
    return !seen.has(key) && seen.add(key);
  });
  return kept.reverse();
}

/** Has one group of writes on its way to the disk at a time. What arrives meanwhile is the next group. */
export class GroupCommit {
  readonly #apply: (writes: Write[]) => Promise<Outcome[]>;
  #queued: Queued[] = [];
  /** Notes that the store could not take. They lead the next group, so that no end overtakes a start. */
  #held: Note[] = [];
  #retry: NodeJS.Timeout | undefined;
  #linger: NodeJS.Timeout | undefined;
  #scheduled = false;
  #last: Promise<void> = Promise.resolve();

  constructor(apply: (writes: Write[]) => Promise<Outcome[]>) {
    this.#apply = apply;
  }

  commit(change: Change): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#queued.push({ write: change, waiter: { resolve, reject } });
      this.#schedule();
    });
  }

  note(write: Note): void {
    this.#queued.push({ write });
    // In an outage, only a commit or the timer is worth another try.
    if (this.#held.length === 0) this.#linger ??= setTimeout(() => this.#schedule(), noteLinger);
  }

  /** Resolves once the writes so far have been tried. */
  settled(): Promise<void> {
    if (this.#linger) this.#schedule();
    return this.#last;
  }

  /** Tries what is left one last time. */
  async close(): Promise<void> {
    this.#schedule();
    await this.#last;
    clearTimeout(this.#retry);
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    // Those who waited for the last group get a turn in which to join this one.
    this.#last = this.#last.then(() => new Promise(setImmediate)).then(() => this.#flush());
  }

  async #flush(): Promise<void> {
    const group = [...this.#held.map((write): Queued => ({ write })), ...this.#queued];
    this.#held = [];
    this.#queued = [];
    this.#scheduled = false;
    clearTimeout(this.#retry);
    clearTimeout(this.#linger);
    this.#linger = undefined;
    const unwritten = group.length > 0 ? await this.#deliver(group) : undefined;
    if (!unwritten) return;

    for (const { waiter } of unwritten.rest) waiter?.reject(unwritten.error);
    this.#held = worthKeeping(unwritten.rest.flatMap((queued) => (queued.waiter ? [] : [queued.write])));
    if (this.#held.length > 0) this.#retry = setTimeout(() => this.#schedule(), retryAfter).unref();
  }

  /** Resolves with what an outage left unwritten. */
  async #deliver(group: Queued[]): Promise<{ rest: Queued[]; error: unknown } | undefined> {
    try {
      const outcomes = await this.#apply(group.map(({ write }) => write));
      let next = 0;
      for (const { waiter } of group) waiter?.resolve(outcomes[next++]);
      return undefined;
    } catch (error) {
      if (isUnavailable(error)) return { rest: group, error };
      if (group.length === 1) return void group[0]?.waiter?.reject(error);
      // One bad write must not fail its neighbours, so halve the group until it is alone.
      const later = group.slice(group.length >> 1);
      const unwritten = await this.#deliver(group.slice(0, group.length >> 1));
      return unwritten ? { ...unwritten, rest: [...unwritten.rest, ...later] } : this.#deliver(later);
    }
  }
}

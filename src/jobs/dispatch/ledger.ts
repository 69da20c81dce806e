import type { PendingJob, Store } from '../../store/store.ts';
import { DataError } from '../../values/data-error.ts';
import type { Ended } from '../job.ts';
import type { Retries } from './retries.ts';
import type { Task } from './task.ts';

/** How much text of parameters and payloads stays in memory, in characters. */
const BUDGET = 32 * 2 ** 20;
/** Shelving less than this saves too little to be worth a read. */
const SMALL = 128;

const sizeOf = ({ parameters, payload }: PendingJob) => parameters.length + (payload?.length ?? 0);

interface Watch {
  promise: Promise<Ended>;
  resolve(ended: Ended): void;
  reject(error: unknown): void;
}

/** Every job whose end is not on disk, and who waits for it. */
export class Ledger {
  readonly #store: Store;
  readonly #retries: Retries;
  readonly #tasks = new Map<number, Task>();
  readonly #watches = new Map<number, Watch>();
  #kept = 0;

  constructor(store: Store, retries: Retries) {
    this.#store = store;
    this.#retries = retries;
  }

  get size(): number {
    return this.#tasks.size;
  }

  /** Takes `job` for its own. `undefined` if it is here already. */
  open(job: PendingJob): Task | undefined {
    if (this.#tasks.has(job.id)) return undefined;
    const isShelved = sizeOf(job) > SMALL && this.#kept + sizeOf(job) > BUDGET;
    if (isShelved) {
      job.parameters = '';
      job.payload = null;
    }
    this.#kept += sizeOf(job);
    const task = { job, queue: job.queue, isShelved };
    this.#tasks.set(job.id, task);
    return task;
  }

  /** Brings a shelved job's parameters and payload back. */
  async unshelve(task: Task): Promise<void> {
    const { job } = task;
    const stored = await this.#retries.persist(() => this.#store.job(job.id));
    if (!stored) throw new DataError('notFound', `job ${job.id} is no longer in the store`);
    if (!task.isShelved || !this.#tasks.has(job.id)) return;
    job.parameters = stored.parameters;
    job.payload = stored.payload;
    task.isShelved = false;
    this.#kept += sizeOf(job);
  }

  watch(id: number): Promise<Ended> | undefined {
    if (!this.#tasks.has(id)) return undefined;
    const known = this.#watches.get(id);
    if (known) return known.promise;
    let settlers: Omit<Watch, 'promise'> = { resolve() {}, reject() {} };
    const promise = new Promise<Ended>((resolve, reject) => {
      settlers = { resolve, reject };
    });
    // Whoever asked may have lost interest by the time it rejects.
    promise.catch(() => {});
    this.#watches.set(id, { promise, ...settlers });
    return promise;
  }

  close({ job }: Task, outcome: Ended | Error): void {
    if (this.#tasks.delete(job.id)) this.#kept -= sizeOf(job);
    const watch = this.#watches.get(job.id);
    if (!watch) return;
    this.#watches.delete(job.id);
    if (outcome instanceof Error) watch.reject(outcome);
    else watch.resolve(outcome);
  }

  /** Lets go of every job. They stay in the store. */
  abandon(reason: Error): void {
    for (const watch of this.#watches.values()) watch.reject(reason);
    this.#watches.clear();
    this.#tasks.clear();
  }
}

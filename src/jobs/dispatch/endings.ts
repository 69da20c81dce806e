import type { Log } from '../../pipeline/services.ts';
import { isUnavailable } from '../../store/faults.ts';
import type { Ending, NewJob, Store } from '../../store/store.ts';
import { DataError, messageOf } from '../../values/data-error.ts';
import type { Ended, Interruption, OnEnd } from '../job.ts';
import type { Finished } from '../protocol.ts';
import type { Ledger } from './ledger.ts';
import type { Retries } from './retries.ts';
import type { Task } from './task.ts';

/** Why the server ends a job, in place of what the job reports. */
export interface Verdict {
  interruption: Interruption | undefined;
  message: string;
}

/** How many bytes of ends, results and logs may be on their way to disk before no more jobs are started. */
const MOST_UNCOMMITTED = 16 * 2 ** 20;
const END_SIZE = 4096;

interface Parts {
  store: Store;
  log: Log;
  onEnd: OnEnd;
  ledger: Ledger;
  retries: Retries;
  /** Queues jobs that have just been committed. */
  admit(jobs: readonly NewJob[], ids: readonly number[]): void;
}

/** Puts each job's end on disk, with what `onEnd` adds to it. */
export class Endings {
  readonly #parts: Parts;
  readonly #counts = new Map<string, Record<Ending['status'], number>>();
  #uncommitted = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get isIdle(): boolean {
    return this.#uncommitted === 0;
  }

  get isBehind(): boolean {
    return this.#uncommitted > MOST_UNCOMMITTED || this.#parts.retries.isStalled;
  }

  countsOf(queue: string): Record<Ending['status'], number> {
    const counts = this.#counts.get(queue) ?? { success: 0, failure: 0, cancelled: 0 };
    this.#counts.set(queue, counts);
    return counts;
  }

  /** Never rejects. The job has left the ledger when it resolves. */
  async end(task: Task, finished: Finished | undefined, verdict: Verdict | undefined): Promise<void> {
    const { ledger, log } = this.#parts;
    const size = sizeOf(finished);
    this.#uncommitted += size;
    try {
      if (task.isShelved) await ledger.unshelve(task);
      const ended = await this.#commit(describe(task, finished, verdict));
      this.countsOf(task.queue)[ended.ending.status]++;
      ledger.close(task, ended);
    } catch (error) {
      log.write('warn', `the end of job ${task.job.id} was not recorded: ${messageOf(error)}`);
      ledger.close(task, error instanceof Error ? error : new Error(messageOf(error)));
    }
    this.#uncommitted -= size;
  }

  async #commit(wanted: Ended): Promise<Ended> {
    const { store, log, onEnd, retries, admit } = this.#parts;
    let ended = wanted;
    let more: Awaited<ReturnType<OnEnd>>;
    let ids: number[] | undefined;
    try {
      // Asking and committing in one turn keeps what `onEnd` writes in the order in which it decided.
      let isAsked = false;
      ids = await retries.persist(async () => {
        if (!isAsked) {
          const answer = onEnd(wanted);
          more = answer instanceof Promise ? await answer : answer;
          isAsked = true;
        }
        return store.commit({ end: wanted.ending, add: more?.add, entries: more?.entries });
      });
    } catch (error) {
      if (isUnavailable(error)) throw error;
      // Trying again would fail again, and the job would never end.
      const statusMessage = `what follows the job could not be recorded: ${messageOf(error)}`;
      log.write('error', statusMessage, { job: wanted.job.id });
      const ending: Ending = { ...wanted.ending, status: 'failure', statusMessage, result: undefined };
      ended = { ...wanted, ending, result: undefined, effects: undefined };
      more = undefined;
      ids = await retries.persist(() => store.commit({ end: ending }));
    }
    if (!ids) throw new DataError('conflict', 'the job had ended already, or been started again');
    if (more?.add) admit(more.add, ids);
    try {
      more?.committed?.(ids);
    } catch (error) {
      log.write('error', messageOf(error), { job: wanted.job.id });
    }
    return ended;
  }
}

function sizeOf(finished: Finished | undefined): number {
  const body = finished?.report.result?.body;
  const bodySize = typeof body === 'string' || body instanceof Uint8Array ? body.length : 0;
  return END_SIZE + bodySize + (finished?.logged ?? 0) + (finished?.report.effects?.length ?? 0);
}

function describe({ job }: Task, finished: Finished | undefined, verdict: Verdict | undefined): Ended {
  const report = finished?.report;
  const own = verdict ? undefined : report;
  const interruption = verdict?.interruption;
  const timeFinished = Date.now();
  const log = finished?.log ?? [];
  const isCancelled = interruption === 'cancelled';
  if (verdict) log.push({ time: timeFinished, level: isCancelled ? 'warn' : 'error', message: verdict.message });
  const ending: Ending = {
    id: job.id,
    attempt: job.attempt,
    status: own?.status ?? (isCancelled ? 'cancelled' : 'failure'),
    statusMessage: own?.statusMessage ?? verdict?.message ?? '',
    timeFinished,
    cpuTime: finished?.cpuTime ?? 0,
    peakMemoryUsage: finished?.peakMemoryUsage ?? 0,
    featureOutputCount: report?.featureOutputCount ?? 0,
    steps: report?.steps ?? null,
    log,
    result: job.ticket && own?.result,
  };
  return { job, ending, result: own?.result, effects: own?.effects, interruption };
}

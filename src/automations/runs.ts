import type { Jobs } from '../jobs/job.ts';
import type { Log } from '../pipeline/services.ts';
import type { JobDetail, Store } from '../store/store.ts';
import { DataError, messageOf } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';
import { type Automation, type Edition, logFields } from './automation.ts';
import { type Head, Journal } from './journal.ts';
import { type JobEnd, type Move, Moves, together } from './moves.ts';
import * as records from './run-records.ts';
import { Turns } from './turns.ts';

export interface RunParts {
  store: Store;
  jobs: Jobs;
  log: Log;
  /** A revision that is in the store. */
  edition(revision: string): Promise<Edition>;
  /** How long history is kept, in milliseconds. */
  keep(): number;
}

const SETTLE_AGAIN = 1000;

/** The runs that are going: moves them on as their jobs end, fires their merges, and closes them. */
export class Runs {
  /** By automation, since the server started. */
  readonly counts = new Map<string, { success: number; failure: number; unhandled: number }>();
  readonly #parts: RunParts;
  readonly #moves: Moves;
  readonly #open = new Map<string, Journal>();
  readonly #turns = new Turns();
  #isStopped = false;

  constructor(parts: RunParts) {
    this.#parts = parts;
    this.#moves = new Moves(parts.jobs);
  }

  get open(): ReadonlyMap<string, Journal> {
    return this.#open;
  }

  /** Must have resolved before anything else is asked. It may be called again if it rejects. */
  async resume(): Promise<void> {
    const journals: Journal[] = [];
    for (const head of await records.readOpenRuns(this.#parts.store)) {
      try {
        journals.push(await this.#read(head));
      } catch (error) {
        if (error instanceof DataError && error.code === 'unavailable') throw error;
        this.#say(head, 'error', `cannot go on: ${messageOf(error)}`);
      }
    }
    for (const journal of journals) this.#moved(journal);
  }

  /** What is left undone is taken up at the next start. */
  stop(): Promise<void> {
    this.#isStopped = true;
    return this.#turns.idle();
  }

  begin(edition: Edition, automation: Automation, cause: Pick<Head, 'trigger' | 'hops' | 'user'>, message: Row) {
    const timeStarted = Date.now();
    const id = records.newRunId(timeStarted);
    const head = { id, automation: automation.name, revision: edition.revision, timeStarted, ...cause };
    const journal = new Journal(head, edition, automation);
    const move = this.#followed(journal, this.#moves.begin(journal, message), () =>
      this.#say(head, 'info', `began, from the trigger "${head.trigger}"`),
    );
    move.entries.push(...records.recordEntries(records.going(head)));
    return { id, ...move };
  }

  nextTry(journal: Journal, end: JobEnd): Move | undefined {
    return this.#moves.nextTry(journal, end);
  }

  end(journal: Journal, end: JobEnd): Move {
    return this.#followed(journal, this.#moves.end(journal, end), () => {
      const failure = journal.failures.get(end.job.id);
      if (!failure || failure.isHandled) return;
      this.#countsOf(journal.head).unhandled++;
      this.#say(journal.head, 'error', `has a failure that nothing handles: job ${failure.job} of "${failure.action}"`);
    });
  }

  /** Resolves with the new job's id, or `undefined` if the run has no such failure. */
  retry(job: JobDetail, { automation, id }: Pick<Head, 'automation' | 'id'>): Promise<number | undefined> {
    const { store, jobs } = this.#parts;
    return this.#turns.take(id, async () => {
      const open = this.#open.get(id);
      const record = open ? undefined : await records.readRun(store, automation, id);
      const journal = record ? await this.#read(record) : open;
      if (!journal?.failures.has(job.id)) return undefined;
      const reopened = open
        ? []
        : [...(await records.keepPages(store, id)), ...records.recordEntries(records.going(journal.head))];
      const move = this.#followed(journal, this.#moves.retry(journal, job));
      const [next] = await jobs.submit(move.add, [...reopened, ...move.entries]);
      move.committed();
      this.#say(journal.head, 'info', `goes on: job ${job.id} is retried as job ${next}`);
      return next;
    });
  }

  async #read(head: Head): Promise<Journal> {
    const edition = await this.#parts.edition(head.revision);
    const automation = edition.automations.get(head.automation);
    if (!automation) throw new DataError('notFound', `revision ${head.revision} has no such automation`);
    const journal = new Journal(head, edition, automation);
    for (const [number, page] of await records.readPages(this.#parts.store, head.id)) journal.apply(number, page);
    return journal;
  }

  #followed(journal: Journal, move: Move, after?: () => void): Move {
    const committed = () => {
      move.committed();
      after?.();
      this.#moved(journal);
    };
    return { add: move.add, entries: move.entries, committed };
  }

  #moved(journal: Journal): void {
    this.#open.set(journal.head.id, journal);
    if (journal.pending === 0 || journal.due.size > 0) this.#settleSoon(journal);
  }

  #settleSoon(journal: Journal, lastFault?: string): void {
    this.#turns
      .take(journal.head.id, () => this.#settle(journal))
      .catch((error) => {
        if (this.#isStopped) return;
        const fault = messageOf(error);
        if (fault !== lastFault) this.#say(journal.head, 'warn', `waits: ${fault}`);
        setTimeout(() => this.#settleSoon(journal, fault), SETTLE_AGAIN).unref();
      });
  }

  /** A merge fires only on ends that are on disk, and its page commits with its jobs, so it fires once. */
  async #settle(journal: Journal): Promise<void> {
    const { store, jobs, keep } = this.#parts;
    const { head, failures } = journal;
    if (this.#isStopped || this.#open.get(head.id) !== journal) return;
    while (journal.due.size > 0) {
      const move = together([...journal.due].map((gate) => this.#moves.merge(journal, gate)));
      await jobs.submit(move.add, move.entries);
      move.committed();
    }
    if (journal.pending > 0) return;

    const unhandled = [...failures.values()].filter(({ isHandled }) => !isHandled).length;
    const status = unhandled > 0 ? 'failure' : 'success';
    const timeFinished = Date.now();
    const expiresAt = timeFinished + keep();
    // Once a run has ended, only a retry needs its messages.
    const pages =
      failures.size > 0
        ? await records.keepPages(store, head.id, expiresAt)
        : records.dropPages(head.id, journal.pages);
    const record = records.recordEntries({ ...head, status, timeFinished, unhandled }, expiresAt);
    await store.commit({ entries: [...pages, ...record] });
    this.#open.delete(head.id);
    this.#countsOf(head)[status]++;
    this.#say(head, unhandled > 0 ? 'error' : 'info', `ended in ${status}`);
  }

  #countsOf({ automation }: Head) {
    const counts = this.counts.get(automation) ?? { success: 0, failure: 0, unhandled: 0 };
    this.counts.set(automation, counts);
    return counts;
  }

  #say({ automation, id }: Head, level: 'info' | 'warn' | 'error', what: string): void {
    this.#parts.log.write(level, `run ${id} of ${automation} ${what}`, { ...logFields(automation), run: id });
  }
}

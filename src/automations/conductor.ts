import { hash } from 'node:crypto';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import type { Entry } from '../store/store.ts';
import { DataError } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';
import type { Row } from '../values/value.ts';
import { type Automation, type Edition, logFields, type Trigger } from './automation.ts';
import type { Clock } from './clock.ts';
import { type Task, upstreamOf } from './journal.ts';
import { endMessage, type JobEnd, type Move, together } from './moves.ts';
import { readRun } from './run-records.ts';
import { type RunParts, Runs } from './runs.ts';
import type { Note, Watch } from './trigger.ts';
import { Turns } from './turns.ts';
import { type Wanted, Watches } from './watches.ts';

export interface ConductorParts extends RunParts {
  clock: Clock;
  /** The revision that new runs begin on. */
  current(): Edition;
  locate(path: string): string;
  /** `limits.triggerHops`. */
  mostHops(): number;
}

export interface Firing {
  automation: string;
  trigger: string;
  message: Row;
  user?: string | null;
}

/** What an operator last said of an automation, and when. */
type Override = { isStopped: boolean; time: number };

const OVERRIDES = 'automation overrides';
const DELIVERIES = 'automation deliveries';

/** Runs a server's automations. It asks nothing of the store until there is one, or a job of one ends. */
export class Conductor {
  readonly runs: Runs;
  readonly #parts: ConductorParts;
  readonly #watches = new Watches();
  readonly #turns = new Turns();
  #overrides = new Map<string, Override>();
  #ready: Promise<void> | 'yes' | undefined;
  #edition: Edition | undefined;
  /** When the running revision replaced another; 0 for the one that the server started on. */
  #since = 0;
  #followers: { automation: Automation; trigger: Trigger }[] = [];
  #isClosing = false;

  constructor(parts: ConductorParts) {
    this.#parts = parts;
    this.runs = new Runs(parts);
  }

  /** Told at each poll that the revision may have changed. */
  follow(): void {
    const edition = this.#parts.current();
    if (edition.automations.size > 0) this.ready()?.catch(() => {});
    if (edition === this.#edition) return;
    if (this.#edition) this.#since = this.#parts.clock.now();
    this.#edition = edition;
    this.#followers = [...edition.automations.values()].flatMap((automation) =>
      [...automation.triggers.values()].flatMap((trigger) => (trigger.follows ? { automation, trigger } : [])),
    );
    this.#reconcile();
  }

  /** Waits, if need be, until the overrides and the runs that an earlier start left have been read. */
  ready(): Maybe<void> {
    if (this.#ready === 'yes') return undefined;
    this.#ready ??= this.#resume().catch((error) => {
      this.#ready = undefined;
      throw error;
    });
    return this.#ready;
  }

  /** Triggers stop. Runs go on for as long as their jobs do. */
  stopWatching(): Promise<void> {
    this.#isClosing = true;
    return this.#watches.stop();
  }

  now(): number {
    return this.#parts.clock.now();
  }

  isStopped(automation: string): boolean {
    return this.#overrides.get(automation)?.isStopped ?? false;
  }

  override(automation: string, isStopped: boolean, user: string): Promise<void> {
    const { store, clock, log } = this.#parts;
    return this.#turns.take(automation, async () => {
      await this.ready();
      if (this.isStopped(automation) === isStopped) return;
      const override = { isStopped, time: clock.now() };
      await store.commit({ entries: [{ space: OVERRIDES, key: automation, value: JSON.stringify(override) }] });
      this.#overrides.set(automation, override);
      this.#reconcile();
      log.write('info', `${user} ${isStopped ? 'stopped' : 'started'} ${automation}`, logFields(automation));
    });
  }

  /** Resolves with the run's id once its first jobs, and the entries, are on disk. */
  async fire(firing: Firing, entries?: (run: string) => Entry[], signal?: AbortSignal): Promise<string> {
    const { trigger, message, user = null } = firing;
    await this.ready();
    const edition = this.#parts.current();
    await edition.keep();
    signal?.throwIfAborted();
    const automation = edition.automations.get(firing.automation);
    if (!automation?.triggers.has(trigger)) throw new DataError('notFound', 'the trigger is gone', { status: 404 });
    const move = this.runs.begin(edition, automation, { trigger, user, hops: 0 }, message);
    await this.#parts.jobs.submit(move.add, [...move.entries, ...(entries?.(move.id) ?? [])]);
    move.committed();
    return move.id;
  }

  /** As `fire`, but a delivery whose id is known gives the run that it began the first time. */
  deliver(firing: Firing, delivery: string): Promise<{ run: string; duplicate: boolean }> {
    const { store, keep } = this.#parts;
    const key = `${firing.automation}/${firing.trigger} ${hash('sha256', delivery, 'base64url')}`;
    return this.#turns.take(key, async () => {
      const known = await store.entry(DELIVERIES, key);
      if (known !== undefined) return { run: known, duplicate: true };
      const expiresAt = Date.now() + keep();
      const run = await this.fire(firing, (value) => [{ space: DELIVERIES, key, value, expiresAt }]);
      return { run, duplicate: false };
    });
  }

  /** Whether the end of this job may set anything off. */
  concerns({ job }: Pick<JobEnd, 'job'>): boolean {
    return job.run !== undefined || this.#followers.length > 0;
  }

  /** What commits with a job's end. */
  onEnd(end: JobEnd): Maybe<Move> {
    return andThen(this.ready(), () => {
      const journal = this.runs.open.get(end.job.run ?? '');
      const nextTry = journal && this.runs.nextTry(journal, end);
      if (nextTry) return nextTry;
      const followers = this.#followers.filter(
        ({ automation, trigger }) => trigger.follows?.(end.job, end.ending.status) && !this.isStopped(automation.name),
      );
      const edition = this.#edition;
      if (!edition || followers.length === 0) return journal ? this.runs.end(journal, end) : together([]);
      return andThen(edition.keep(), () => {
        const hops = (journal?.head.hops ?? 0) + 1;
        const begun = followers.flatMap(({ automation, trigger: { name: trigger } }) => {
          const most = this.#parts.mostHops();
          if (hops <= most) return this.runs.begin(edition, automation, { trigger, hops, user: null }, endMessage(end));
          const why = `"${trigger}" did not fire: ${most} runs in a row have set one another off (limits.triggerHops)`;
          this.#parts.log.write('error', why, logFields(automation.name));
          return [];
        });
        return together(journal ? [this.runs.end(journal, end), ...begun] : begun);
      });
    });
  }

  /** For the inline steps of a job, as JSON: its own message, and all that are in scope. */
  async messagesOf(run: string, task: Task): Promise<string> {
    await this.ready();
    const journal = this.runs.open.get(run);
    const message = journal?.message(task.message);
    if (!journal || !message) throw new DataError('notFound', `the messages of run ${run} are not in the store`);
    return toJson([message.value, upstreamOf(message, journal.automation.actions.get(task.action)?.upstream ?? [])]);
  }

  async #resume(): Promise<void> {
    const stored = await this.#parts.store.entries(OVERRIDES);
    this.#overrides = new Map([...stored].map(([name, text]) => [name, JSON.parse(text)]));
    await this.runs.resume();
    this.#ready = 'yes';
    this.#reconcile();
  }

  #reconcile(): void {
    if (this.#ready !== 'yes' || this.#isClosing) return;
    const wanted = new Map<string, Wanted>();
    for (const { name, triggers } of this.#edition?.automations.values() ?? []) {
      for (const trigger of this.isStopped(name) ? [] : triggers.values()) {
        const watch = (signal: AbortSignal) => this.#watchOf(name, trigger, signal);
        if (trigger.watch) wanted.set(`${name}/${trigger.name}`, { trigger, watch });
      }
    }
    this.#watches.reconcile(wanted);
  }

  #watchOf(automation: string, { name: trigger, kind }: Trigger, signal: AbortSignal): Watch {
    const { store, clock, log, locate } = this.#parts;
    const { open } = this.runs;
    const space = `automation trigger ${automation}/${trigger} ${kind}`;
    const entriesOf = (notes: readonly Note[]) => notes.map((note) => ({ space, ...note }));
    return {
      clock,
      signal,
      locate,
      since: Math.max(this.#since, this.#overrides.get(automation)?.time ?? 0),
      log: { write: (level, text) => log.write(level, `${automation}/${trigger}: ${text}`, logFields(automation)) },
      recall: () => store.entries(space),
      note: async (notes) => void (await store.commit({ entries: entriesOf(notes) })),
      fire: (message, notes) => this.fire({ automation, trigger, message }, (run) => entriesOf(notes(run)), signal),
      isBusy: () => [...open.values()].some(({ head }) => head.automation === automation && head.trigger === trigger),
      statusOf: async (run) => (open.has(run) ? 'running' : (await readRun(store, automation, run))?.status),
    };
  }
}

import type { Row } from '../values/value.ts';
import type { Automation, Edition, Merge } from './automation.ts';

// A run is a journal in the store. Each page commits with the jobs that it starts and the end that it tells of, and
// no page depends on one that is still on its way, so ends may commit in any order. The pages are stored as JSON.

export type Head = {
  id: string;
  automation: string;
  trigger: string;
  revision: string;
  /** How many runs led to this one through `job` triggers. */
  hops: number;
  user: string | null;
  timeStarted: number;
};

/** One action's work on one message: a job with its retries, or a merge that waits. */
export type Task = { message: string; action: string };

export type Failure = { job: number; error: Row; isHandled: boolean };

export type Page = {
  /** The task that has ended. Its message is the parent of those in `messages`. */
  ended?: Task;
  failure?: Failure;
  /** Those that set something off, each with the actions that it gave a job. */
  messages?: { node: string; port: string; value: Row; started: string[] }[];
  /** A failed job that an operator has had run again. */
  retried?: number;
};

export interface Message {
  node: string;
  value: Row;
  parent: Message | undefined;
  /** Those that wait on this message or on one above it. */
  gates: readonly Gate[];
}

/** A merge that waits on one message. */
export interface Gate extends Task {
  merge: Merge;
  pending: number;
  succeeded: number;
  failures: Map<number, Failure & Task>;
  hasFired: boolean;
}

export const messageId = (page: number, index: number) => `${page}.${index}`;

/** What the committed pages of one run add up to. */
export class Journal {
  readonly head: Head;
  readonly edition: Edition;
  readonly automation: Automation;
  readonly pages: number[] = [];
  /** By job. One that has been retried is no longer here. */
  readonly failures = new Map<number, Failure & Task>();
  /** The gates with nothing left to wait for. */
  readonly due = new Set<Gate>();
  /** Tasks that have not ended. */
  pending = 0;
  readonly #messages = new Map<string, Message>();
  #nextPage = 0;

  constructor(head: Head, edition: Edition, automation: Automation) {
    this.head = head;
    this.edition = edition;
    this.automation = automation;
  }

  /** A page that never commits leaves a gap, which does no harm. */
  reserve(): number {
    return this.#nextPage++;
  }

  message(id: string): Message | undefined {
    return this.#messages.get(id);
  }

  apply(number: number, { ended, failure, messages = [], retried }: Page): void {
    this.pages.push(number);
    this.#nextPage = Math.max(this.#nextPage, number + 1);
    const parent = ended && this.#messages.get(ended.message);
    for (const [index, { node, port, value, started }] of messages.entries()) {
      const id = messageId(number, index);
      const merges = this.automation.outlets.get(`${node}.${port}`)?.merges ?? [];
      const own = merges.map((merge) => openGate(id, merge));
      const above = parent?.gates ?? [];
      this.#messages.set(id, { node, value, parent, gates: own.length > 0 ? [...above, ...own] : above });
      for (const gate of own) this.due.add(gate);
      for (const action of [...started, ...merges.map(({ name }) => name)]) this.#count({ message: id, action }, 1);
    }
    if (ended) this.#end(ended, failure);
    if (retried !== undefined) this.#reopen(retried);
  }

  #end(task: Task, failure: Failure | undefined): void {
    const failed = failure && { ...failure, ...task };
    if (failed) this.failures.set(failed.job, failed);
    for (const gate of this.#messages.get(task.message)?.gates ?? []) {
      if (gate.action !== task.action || gate.message !== task.message) continue;
      gate.hasFired = true;
      this.due.delete(gate);
    }
    for (const gate of this.#count(task, -1)) {
      if (failed) gate.failures.set(failed.job, failed);
      else if (gate.merge.counts.has(task.action)) gate.succeeded++;
    }
  }

  #reopen(job: number): void {
    const failed = this.failures.get(job);
    this.failures.delete(job);
    if (failed) for (const gate of this.#count(failed, 1)) gate.failures.delete(job);
  }

  /** Gives the gates that wait for the task. */
  #count({ message, action }: Task, change: 1 | -1): Gate[] {
    this.pending += change;
    const all = this.#messages.get(message)?.gates ?? [];
    const gates = all.filter(({ merge, hasFired }) => !hasFired && merge.awaits.has(action));
    for (const gate of gates) {
      gate.pending += change;
      if (gate.pending === 0) this.due.add(gate);
      else this.due.delete(gate);
    }
    return gates;
  }
}

function openGate(message: string, merge: Merge): Gate {
  return { message, action: merge.name, merge, pending: 0, succeeded: 0, failures: new Map(), hasFired: false };
}

/** Each upstream message under its node's name. One that this message did not come through is null. */
export function upstreamOf(message: Omit<Message, 'gates'> | undefined, names: readonly string[]): Row {
  const upstream: Row = {};
  for (const name of names) upstream[name] = null;
  for (let at = message; at; at = at.parent) upstream[at.node] = at.value;
  return upstream;
}

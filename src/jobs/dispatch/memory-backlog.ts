import type { Backlog } from './backlog.ts';
import { Lineup } from './lineup.ts';
import type { Routing } from './routing.ts';
import { runsAlone, type Task, waitsUntil } from './task.ts';

interface Queue {
  priority: number;
  count: number;
  /** All its jobs, whether or not they can run now. */
  all: Lineup;
  shared: Lineup;
  alone: Lineup;
}

const none: readonly string[] = [];

/** The backlog of a single server. */
export class MemoryBacklog implements Backlog {
  readonly #tasks = new Map<number, Task>();
  readonly #queues = new Map<string, Queue>();
  readonly #held = new Set<string>();
  /** The jobs that wait for each lock, by the lineup that they came from and return to. */
  readonly #blocked = new Map<string, Map<Lineup, Lineup>>();
  #early = new Lineup(this.#tasks);
  #expiring = new Lineup(this.#tasks);
  #routing: Routing;

  constructor(routing: Routing) {
    this.#routing = routing;
  }

  get size(): number {
    return this.#tasks.size;
  }

  route(routing: Routing): void {
    this.#routing = routing;
    this.#queues.clear();
    this.#blocked.clear();
    this.#early = new Lineup(this.#tasks);
    this.#expiring = new Lineup(this.#tasks);
    for (const task of this.#tasks.values()) this.add(task);
  }

  add(task: Task): void {
    const { id, notBefore } = task.job;
    task.queue = this.#routing.queueOf(task.job);
    this.#tasks.set(id, task);
    const queue = this.#queue(task.queue);
    queue.count++;
    queue.all.push(id);
    if (notBefore !== undefined && notBefore > Date.now()) this.#early.push(id, notBefore);
    else this.#lineupOf(task).push(id);
    const until = waitsUntil(task.job);
    if (until < Infinity) this.#expiring.push(id, until);
  }

  remove(id: number): Task | undefined {
    const task = this.#tasks.get(id);
    if (!task) return undefined;
    this.#tasks.delete(id);
    const queue = this.#queue(task.queue);
    queue.count--;
    // Looking drops those that have left, which keeps the lineup as short as the queue.
    queue.all.peek();
    this.#passOn(task);
    return task;
  }

  take(queues: readonly string[], room: { shared: boolean; alone: boolean }): Task | undefined {
    for (;;) {
      const lineup = this.#foremost(queues, room);
      const task = lineup?.pop();
      if (!lineup || !task) return undefined;
      const { id, locks = none } = task.job;
      const taken = locks.find((lock) => this.#held.has(lock));
      if (taken === undefined) {
        for (const lock of locks) this.#held.add(lock);
        return this.remove(id);
      }
      const waiting = this.#blocked.get(taken) ?? new Map<Lineup, Lineup>();
      const line = waiting.get(lineup) ?? new Lineup(this.#tasks);
      this.#blocked.set(taken, waiting.set(lineup, line));
      line.push(id);
      this.#passOn(task);
    }
  }

  release(task: Task): void {
    for (const lock of task.job.locks ?? none) this.#held.delete(lock);
    this.#passOn(task);
  }

  advance(now: number): void {
    for (let task = this.#early.pop(now); task; task = this.#early.pop(now)) this.#lineupOf(task).push(task.job.id);
  }

  takeExpired(now: number): Task | undefined {
    for (let task = this.#expiring.pop(now); task; task = this.#expiring.pop(now)) {
      // A job that started and came back is still listed under its `startBy`.
      if (waitsUntil(task.job) <= now) return this.remove(task.job.id);
    }
    return undefined;
  }

  depth(name: string) {
    const { count, all } = this.#queue(name);
    return { queued: count, oldest: all.peek()?.job.timeQueued };
  }

  #foremost(queues: readonly string[], room: { shared: boolean; alone: boolean }): Lineup | undefined {
    let best: Lineup | undefined;
    let bestPriority = 0;
    let bestId = Infinity;
    for (const name of queues) {
      const { priority, shared, alone } = this.#queue(name);
      if (priority < bestPriority) continue;
      const sharedId = (room.shared && shared.peek()?.job.id) || Infinity;
      const id = Math.min(sharedId, (room.alone && alone.peek()?.job.id) || Infinity);
      if (id === Infinity || (priority === bestPriority && id > bestId)) continue;
      best = id === sharedId ? shared : alone;
      bestPriority = priority;
      bestId = id;
    }
    return best;
  }

  /** For each lock that this job does not hold, only the first in each line tries again: waking all is quadratic. */
  #passOn(task: Task): void {
    for (const lock of task.job.locks ?? none) {
      const waiting = this.#blocked.get(lock);
      if (!waiting || this.#held.has(lock)) continue;
      for (const [lineup, line] of waiting) {
        const next = line.pop();
        if (next) lineup.push(next.job.id);
        if (!line.peek()) waiting.delete(lineup);
      }
      if (waiting.size === 0) this.#blocked.delete(lock);
    }
  }

  #lineupOf(task: Task): Lineup {
    return this.#queue(task.queue)[runsAlone(task) ? 'alone' : 'shared'];
  }

  #queue(name: string): Queue {
    let queue = this.#queues.get(name);
    if (!queue) {
      const lineup = () => new Lineup(this.#tasks);
      const priority = this.#routing.queues.get(name)?.priority ?? 1;
      queue = { priority, count: 0, all: lineup(), shared: lineup(), alone: lineup() };
      this.#queues.set(name, queue);
    }
    return queue;
  }
}

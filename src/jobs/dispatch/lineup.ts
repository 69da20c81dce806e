import FlatQueue from 'flatqueue';
import type { Task } from './task.ts';

const SLACK = 1024;

/** Jobs by a rank, least first. One that leaves `members` is dropped when it comes up, so that leaving costs nothing. */
export class Lineup {
  readonly #members: ReadonlyMap<number, Task>;
  #heap = new FlatQueue<number>();

  constructor(members: ReadonlyMap<number, Task>) {
    this.#members = members;
  }

  push(id: number, rank = id): void {
    if (this.#heap.length > 2 * this.#members.size + SLACK) this.#compact();
    this.#heap.push(id, rank);
  }

  peek(): Task | undefined {
    for (let id = this.#heap.peek(); id !== undefined; id = this.#heap.peek()) {
      const task = this.#members.get(id);
      if (task) return task;
      this.#heap.pop();
    }
    return undefined;
  }

  /** Removes and gives the first job, unless it ranks above `most`. */
  pop(most = Infinity): Task | undefined {
    const task = this.peek();
    if (!task || (this.#heap.peekValue() ?? 0) > most) return undefined;
    this.#heap.pop();
    return task;
  }

  /** Behind a job that never comes up, those that have left would pile up without end. */
  #compact(): void {
    const { ids, values, length } = this.#heap;
    const kept = new Set<number>();
    this.#heap = new FlatQueue();
    for (const [index, id] of ids.slice(0, length).entries()) {
      if (!this.#members.has(id) || kept.has(id)) continue;
      kept.add(id);
      this.#heap.push(id, values[index] ?? id);
    }
  }
}

import type { QueueState } from '../job.ts';
import type { Routing } from './routing.ts';
import type { Task } from './task.ts';

/** The jobs that wait, and the choice of the next. It knows nothing of how they run or end. */
export interface Backlog {
  readonly size: number;
  /** Sorts the jobs that wait, and those to come, into these queues. */
  route(routing: Routing): void;
  add(task: Task): void;
  /** `undefined` if the job does not wait here. */
  remove(id: number): Task | undefined;
  /**
   * The job to run next from these queues: by priority, then first in, first out. It holds its locks until it is
   * released. Jobs that run alone are passed over unless `alone`, and the others unless `shared`.
   */
  take(queues: readonly string[], room: { shared: boolean; alone: boolean }): Task | undefined;
  release(task: Task): void;
  /** Lets in the jobs whose `notBefore` has come. */
  advance(now: number): void;
  /** Removes and gives a job that has waited too long. */
  takeExpired(now: number): Task | undefined;
  depth(queue: string): Pick<QueueState, 'queued' | 'oldest'>;
}

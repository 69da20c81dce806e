import type { NewJob } from '../../store/store.ts';
import { enginesOf } from '../engine-rule.ts';
import type { QueueState } from '../job.ts';
import { defaultQueue, type EnginesSpec, type QueuesSpec } from '../spec.ts';

/** Which queue takes a job, and which engines serve a queue, under one config. */
export class Routing {
  readonly queues = new Map<string, Pick<QueueState, 'name' | 'priority' | 'repositories' | 'engines'>>();
  readonly #byRepository = new Map<string, string>();

  constructor(engines: EnginesSpec, queues: QueuesSpec) {
    for (const [name, { priority, repositories, engines: rule }] of Object.entries(queues)) {
      this.queues.set(name, { name, priority, repositories, engines: enginesOf(rule, engines) });
      for (const repository of repositories) this.#byRepository.set(repository, name);
    }
  }

  queueFor(repository: string): string {
    return this.#byRepository.get(repository) ?? defaultQueue;
  }

  queueOf({ queue, repository }: NewJob): string {
    return this.queues.get(queue)?.name ?? this.queueFor(repository);
  }

  servedBy(engine: string): string[] {
    return [...this.queues.values()].filter(({ engines }) => engines.includes(engine)).map(({ name }) => name);
  }
}

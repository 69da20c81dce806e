import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { EngineState } from '../job.ts';
import type { EngineSpec, EnginesSpec } from '../spec.ts';
import type { Backlog } from './backlog.ts';
import { EngineProcess, type Launch, type ProcessEvents } from './engine-process.ts';
import type { Routing } from './routing.ts';
import { runsAlone, type Task } from './task.ts';

export const host = hostname();

interface Engine {
  name: string;
  spec: EngineSpec;
  queues: string[];
  shared: EngineProcess;
  /** For jobs that run alone. Emptying the shared process for them would stall it behind its longest job. */
  alone: EngineProcess;
}

const loadOf = ({ shared, alone }: Engine) => shared.jobs.size + alone.jobs.size;

/** This server's engines, and the sharing of work among them. */
export class Engines {
  readonly #launch: Launch;
  readonly #events: ProcessEvents;
  #current: Engine[] = [];
  /** Removed or changed, and finishing their jobs. */
  #retired: Engine[] = [];

  constructor(launch: Launch, events: ProcessEvents) {
    this.#launch = launch;
    this.#events = events;
  }

  get haveExited(): boolean {
    return this.#current.length === 0 && this.#retired.length === 0;
  }

  configure(specs: EnginesSpec, routing: Routing): void {
    const before = this.#current;
    this.#current = Object.entries(specs).map(([name, spec]) => {
      const same = before.find((engine) => engine.name === name && isDeepStrictEqual(engine.spec, spec));
      const create = () => new EngineProcess(name, spec.memory, this.#launch, this.#events);
      const engine = same ?? { name, spec, queues: [], shared: create(), alone: create() };
      engine.queues = routing.servedBy(name);
      return engine;
    });
    this.#retired.push(...before.filter((engine) => !this.#current.includes(engine)));
  }

  /** Fills the free slots, each time on the engine that has least to do. `give` adds the job to the process's. */
  fill(backlog: Backlog, give: (task: Task, process: EngineProcess) => void): void {
    let open = this.#current;
    while (open.length > 0 && backlog.size > 0) {
      const engine = open.reduce((least, other) => (loadOf(other) < loadOf(least) ? other : least));
      const { shared, alone, queues, spec } = engine;
      const room = { shared: shared.takesJobs, alone: alone.jobs.size === 0 && alone.takesJobs };
      const task = loadOf(engine) < spec.concurrency ? backlog.take(queues, room) : undefined;
      if (task) give(task, runsAlone(task) ? alone : shared);
      else open = open.filter((other) => other !== engine);
    }
  }

  /** Ends the processes that nothing needs any more. */
  dismissIdle(): void {
    for (const { alone } of this.#current) if (alone.jobs.size === 0) alone.dismiss();
    this.#retired = this.#retired.filter(({ shared, alone }) => {
      for (const process of [shared, alone]) if (process.jobs.size === 0) process.dismiss();
      return shared.state !== 'down' || alone.state !== 'down';
    });
  }

  /** One entry for each name, with the jobs that its former processes are still finishing. */
  states(): EngineState[] {
    const states = new Map<string, EngineState>();
    for (const engine of [...this.#current, ...this.#retired]) {
      const { name, spec, shared, alone } = engine;
      const state = states.get(name) ?? {
        name,
        host,
        pid: shared.pid ?? alone.pid,
        properties: spec.properties,
        concurrency: spec.concurrency,
        queues: this.#current.includes(engine) ? [...engine.queues] : [],
        jobs: [],
        restarts: shared.restarts + alone.restarts,
      };
      state.jobs.push(...shared.jobs, ...alone.jobs);
      states.set(name, state);
    }
    return [...states.values()];
  }
}

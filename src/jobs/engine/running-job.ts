import type { LogLine } from '../../store/store.ts';
import { formatSize } from '../../values/units.ts';
import type { Interruption, JobContext, Report } from '../job.ts';
import type { Meter, Usage } from './meter.ts';
import type { Outbox } from './outbox.ts';
import type { Questions } from './questions.ts';

/** A line's time and level take room too, so that a flood of empty lines meets the limit. */
const LINE_OVERHEAD = 40;

export interface Surroundings {
  meter: Meter;
  outbox: Outbox;
  questions: Questions;
  memory: number | undefined;
}

/** One job on its engine, from its start to its report. */
export class RunningJob implements JobContext {
  readonly #id: number;
  readonly #logLimit: number;
  readonly #engine: Surroundings;
  readonly #usage: Usage;
  readonly #listeners: ((why: Interruption) => void)[] = [];
  #interruption: Interruption | undefined;
  #logged = 0;
  #isOver = false;

  constructor(id: number, logLimit: number, engine: Surroundings) {
    this.#id = id;
    this.#logLimit = logLimit;
    this.#engine = engine;
    this.#usage = engine.meter.open();
  }

  get memory(): number | undefined {
    return this.#engine.memory;
  }

  // These are properties, so that a job may hand them on without their object.

  readonly log = (level: LogLine['level'], message: string): void => {
    if (this.#isOver || this.#logged > this.#logLimit) return;
    this.#logged += Buffer.byteLength(message) + LINE_OVERHEAD;
    const time = Date.now();
    if (this.#logged <= this.#logLimit) this.#engine.outbox.log(this.#id, { time, level, message });
    else {
      const notice = `the log passed ${formatSize(this.#logLimit)} (limits.jobLog); the rest is dropped`;
      this.#engine.outbox.log(this.#id, { time, level: 'warn', message: notice });
    }
  };

  readonly charge = (): void => {
    if (!this.#isOver) this.#engine.meter.charge(this.#usage);
  };

  readonly add = ({ cpuTime, peakMemoryUsage }: Usage): void => {
    this.#usage.cpuTime += cpuTime;
    this.#usage.peakMemoryUsage = Math.max(this.#usage.peakMemoryUsage, peakMemoryUsage);
  };

  readonly onInterrupt = (listener: (why: Interruption) => void): void => {
    if (this.#interruption) listener(this.#interruption);
    else this.#listeners.push(listener);
  };

  readonly ask = (question: unknown): Promise<unknown> => this.#engine.questions.ask(question);

  interrupt(why: Interruption): void {
    this.#interruption = why;
    for (const listener of this.#listeners.splice(0)) listener(why);
  }

  finish(report: Report): void {
    this.#isOver = true;
    this.#engine.meter.close(this.#usage);
    const { cpuTime, peakMemoryUsage } = this.#usage;
    const logged = Math.min(this.#logged, this.#logLimit);
    this.#engine.outbox.finish({ id: this.#id, cpuTime, peakMemoryUsage, report, log: [], logged });
  }
}

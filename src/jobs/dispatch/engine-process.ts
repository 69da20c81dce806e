import { type ChildProcess, fork } from 'node:child_process';
import type { Log } from '../../pipeline/services.ts';
import { DataError, messageOf } from '../../values/data-error.ts';
import { formatDuration, formatSize } from '../../values/units.ts';
import { killGroup } from '../kill-group.ts';
import { type FromEngine, type News, OUT_OF_MEMORY, type ToEngine } from '../protocol.ts';

export interface Launch {
  log: Log;
  /** The path of the engine's script, which calls `runEngine`. */
  entry: string;
  env: NodeJS.ProcessEnv;
  /** Sent to each engine as it starts. */
  greeting(): unknown;
  /** How long an engine has to become ready, in milliseconds. */
  startLimit?: number;
  /** Answers a job's `ask`. */
  answer(question: unknown): Promise<unknown>;
}

export interface ProcessEvents {
  ready(): void;
  news(news: News): void;
  /** `cause` says why it went down, unless it was told to. */
  gone(process: EngineProcess, cause: string | undefined): void;
}

const START_LIMIT = 30_000;
const FIRST_BACK_OFF = 50;
const LAST_BACK_OFF = 10_000;
/** How long a process has to exit when told, and its pipes to close once it has. */
const LEAVING = 1000;
/** The share of the memory cap that the heap may take, so that V8 collects garbage before the cap is met. */
const HEAP_SHARE = 0.75;

/** A child process that is started when there is work for it, and again after it has gone. */
export class EngineProcess {
  readonly name: string;
  /** The jobs that have been given to it. */
  readonly jobs = new Set<number>();
  restarts = 0;
  readonly #memory: number | undefined;
  readonly #launch: Launch;
  readonly #events: ProcessEvents;
  #child: ChildProcess | undefined;
  #state: 'down' | 'starting' | 'ready' | 'leaving' = 'down';
  #failures = 0;
  #restUntil = 0;
  #cause: string | undefined;
  /** It was killed for a fault of its own. */
  #isLate = false;
  #killer: NodeJS.Timeout | undefined;

  constructor(name: string, memory: number | undefined, launch: Launch, events: ProcessEvents) {
    this.name = name;
    this.#memory = memory;
    this.#launch = launch;
    this.#events = events;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get state() {
    return this.#state;
  }

  get takesJobs(): boolean {
    return this.#state === 'down' ? performance.now() >= this.#restUntil : this.#state !== 'leaving';
  }

  wake(): void {
    if (this.#state !== 'down') return;
    this.#state = 'starting';
    this.#cause = undefined;
    this.#isLate = false;
    try {
      this.#spawn();
      this.#limitStart();
    } catch (error) {
      queueMicrotask(() => this.#gone(`could not start: ${messageOf(error)}`));
    }
  }

  /** A send fails only when the process has gone, which is dealt with as it closes. */
  send(message: ToEngine): void {
    if (this.#child?.connected) this.#child.send(message, () => {});
  }

  /** For a process that has no jobs. */
  dismiss(): void {
    if (this.#state === 'starting') this.kill();
    if (this.#state !== 'ready') return;
    this.#state = 'leaving';
    this.send({ type: 'exit' });
    this.#killer = setTimeout(() => this.kill(), LEAVING);
  }

  kill(): void {
    if (this.pid === undefined) return;
    this.#state = 'leaving';
    killGroup(this.pid);
  }

  #limitStart(): void {
    const { startLimit = START_LIMIT } = this.#launch;
    this.#killer = setTimeout(() => {
      if (this.#state !== 'starting') return;
      this.#isLate = true;
      this.#cause = `did not start within ${formatDuration(startLimit)}`;
      this.kill();
    }, startLimit);
  }

  #spawn(): void {
    const { entry, env, greeting } = this.#launch;
    const memory = this.#memory;
    const hello = structuredClone<ToEngine>({ type: 'hello', greeting: greeting(), parent: process.pid, memory });
    const child = fork(entry, [], {
      env,
      execArgv: memory ? [`--max-old-space-size=${Math.floor((memory * HEAP_SHARE) / 2 ** 20)}`] : [],
      // As cheap as JSON for a batch, and it carries bytes.
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      // A group of its own keeps a terminal's signals from it, and lets a kill reach what it has started.
      detached: process.platform !== 'win32',
    });
    this.#child = child;
    const gone = (cause: string) => this.#child === child && this.#gone(this.#cause ?? cause);
    const ending = () =>
      child.signalCode ? `was killed by ${child.signalCode}` : `exited with code ${child.exitCode}`;
    child.on('error', (error) => gone(`could not start: ${error.message}`));
    child.on('exit', () => {
      if (child.pid !== undefined) killGroup(child.pid);
      clearTimeout(this.#killer);
      // Reports may still be in the pipe, which closes once they are read, unless a stray process holds it open.
      this.#killer = setTimeout(() => gone(ending()), LEAVING);
    });
    child.on('close', () => gone(ending()));
    child.on('message', (message: FromEngine) => this.#child === child && this.#receive(message, child));
    child.stdout?.setEncoding('utf8').on('data', (text: string) => this.#relay('info', text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => this.#relay('warn', text));
    this.send(hello);
  }

  #receive(message: FromEngine, child: ChildProcess): void {
    if (message.type === 'news') {
      if (message.finished.length > 0) this.#failures = 0;
      this.#events.news(message);
    } else if (message.type === 'question') {
      void this.#answer(message.number, message.question, child);
    } else if (message.type === 'ready' && this.#state === 'starting') {
      this.#state = 'ready';
      if (child.exitCode === null && child.signalCode === null) clearTimeout(this.#killer);
      this.#events.ready();
    }
  }

  async #answer(number: number, question: unknown, asker: ChildProcess): Promise<void> {
    const reply = (message: ToEngine) => this.#child === asker && this.send(message);
    try {
      reply({ type: 'answer', number, answer: await this.#launch.answer(question) });
    } catch (error) {
      const known = error instanceof DataError ? error : undefined;
      const refusal = { message: messageOf(error), code: known?.code, disclosure: known?.disclosure };
      reply({ type: 'answer', number, refusal });
    }
  }

  #relay(level: 'info' | 'warn', text: string): void {
    if (level === 'warn' && text.includes(OUT_OF_MEMORY)) {
      const cap = this.#memory ? ` (engines.${this.name}.memory is ${formatSize(this.#memory)})` : '';
      this.#cause = `ran out of memory${cap}`;
    }
    if (text.trim()) this.#launch.log.write(level, text.trimEnd(), { engine: this.name });
  }

  #gone(cause: string): void {
    const wasTold = this.#state === 'leaving' && !this.#isLate;
    clearTimeout(this.#killer);
    this.#child = undefined;
    this.#state = 'down';
    if (!wasTold || this.jobs.size > 0) this.restarts++;
    if (!wasTold) {
      this.#restUntil = performance.now() + Math.min(FIRST_BACK_OFF * 2 ** this.#failures++, LAST_BACK_OFF);
      this.#launch.log.write('error', `the engine "${this.name}" ${cause}`, { engine: this.name });
    }
    this.#events.gone(this, wasTold ? undefined : cause);
  }
}

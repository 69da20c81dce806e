import type { PendingJob } from '../store/store.ts';
import { messageOf } from '../values/data-error.ts';
import { Meter } from './engine/meter.ts';
import { Outbox } from './engine/outbox.ts';
import { Questions } from './engine/questions.ts';
import { RunningJob, type Surroundings } from './engine/running-job.ts';
import { startWatchdog } from './engine/watchdog.ts';
import type { Execute, Report } from './job.ts';
import { killGroup } from './kill-group.ts';
import type { FromEngine, ToEngine } from './protocol.ts';

const ignore = () => {};

/** A send fails only once the server has gone, which ends the engine anyway. */
function send(message: FromEngine): void {
  process.send?.(message, undefined, undefined, ignore);
}

/** Makes this process an engine of the `Dispatcher` that started it. */
export function runEngine(start: (greeting: unknown) => Execute): void {
  if (!process.send) throw new Error('an engine is started by its server, not by hand');
  // A signal for the whole service is the server's to act on: it lets jobs finish first.
  process.on('SIGINT', ignore).on('SIGTERM', ignore);
  process.on('disconnect', () => killGroup(process.pid));
  process.once('message', (hello: ToEngine) => {
    if (hello.type !== 'hello') return;
    const meter = new Meter(startWatchdog(hello.parent, hello.memory));
    serve(start(hello.greeting), {
      meter,
      memory: hello.memory,
      outbox: new Outbox(send),
      questions: new Questions(send),
    });
  });
}

function serve(execute: Execute, engine: Surroundings): void {
  const waiting = new Map<number, RunningJob>();

  function run(job: PendingJob, logLimit: number): void {
    const running = new RunningJob(job.id, logLimit, engine);
    const report = attempt(execute, job, running);
    if (report instanceof Promise) {
      running.charge();
      waiting.set(job.id, running);
      void report.then((report) => {
        waiting.delete(job.id);
        running.finish(report);
      });
    } else running.finish(report);
  }

  process.on('message', (message: ToEngine) => {
    if (message.type === 'jobs') for (const job of message.jobs) run(job, message.logLimit);
    else if (message.type === 'interrupt') waiting.get(message.id)?.interrupt(message.why);
    else if (message.type === 'answer') engine.questions.settle(message.number, message.answer, message.refusal);
    else if (message.type === 'exit') process.exit(0);
  });
  // When a job brings the engine down, its last lines say why, and those that had finished need not run again.
  process.on('exit', () => engine.outbox.flush());
  send({ type: 'ready' });
}

function attempt(execute: Execute, job: PendingJob, running: RunningJob): ReturnType<Execute> {
  try {
    const report = execute(job, running);
    return report instanceof Promise ? report.catch((error) => failure(error, running)) : report;
  } catch (error) {
    return failure(error, running);
  }
}

function failure(error: unknown, running: RunningJob): Report {
  const statusMessage = messageOf(error);
  running.log('error', statusMessage);
  return { status: 'failure', statusMessage, featureOutputCount: 0, steps: null };
}

import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { Dispatcher } from '../../src/jobs/dispatcher.ts';
import { enginesSpec, queuesSpec } from '../../src/jobs/spec.ts';
import { openStore } from '../../src/store/open.ts';
import { DataError } from '../../src/values/data-error.ts';
import { limitsSpec } from '../../src/values/limits.ts';
import { bundle, scratchFolder, newJob as storedJob, worker } from '../store/fixtures.ts';

export const entry = bundle('test/jobs/fixture-engine.ts');

export const newJob = (workspace, more = {}) => storedJob({ workspace, timeQueued: Date.now(), ...more });

/** An orphan that nobody has reaped yet still has its id, so signal 0 would find it. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch {
    return false;
  }
}

/** A dispatcher on a real store, whose commits fail while `outage.isOn`. */
export async function rig({
  folder = scratchFolder(),
  onEnd = () => undefined,
  greeting,
  answer,
  startLimit,
  ...config
} = {}) {
  const store = await openStore(folder, { worker, exclusive: true });
  await store.saveRevision({ id: 'r1', appliedAt: 0, files: [] });
  const outage = { isOn: false, refused: 0 };
  const commit = async (change) => {
    if (!outage.isOn) return store.commit(change);
    outage.refused++;
    throw new DataError('unavailable', 'the disk is full');
  };
  const logged = [];
  const holds = new Map();
  const jobs = new Dispatcher({
    store: { ...store, commit },
    log: { write: (_, message) => logged.push(message) },
    entry,
    startLimit,
    env: process.env,
    greeting: greeting ?? (() => undefined),
    answer: answer ?? (({ hold }) => new Promise((resolve) => holds.set(hold, resolve))),
    onEnd,
  });
  const configure = ({ engines = { main: {} }, queues, limits = {} }) =>
    jobs.configure({
      engines: enginesSpec.parse(engines),
      queues: queuesSpec.parse(queues),
      limits: limitsSpec.parse(limits),
    });
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= jobs.stop(0).then(() => store.close()));
  onTestFinished(close);
  configure(config);
  await jobs.start();

  async function submit(workspace, more) {
    const [id] = await jobs.submit([newJob(workspace, more)]);
    return { id, ended: jobs.ended(id) };
  }
  const held = ({ id }) => expect.poll(() => holds.has(id)).toBe(true);
  return {
    jobs,
    store,
    folder,
    outage,
    logged,
    holds,
    configure,
    close,
    submit,
    held,
    run: async (workspace, more) => (await submit(workspace, more)).ended,
    /** Submits a job, and waits until it runs. */
    async hold(more, workspace = 'hold') {
      const job = await submit(workspace, more);
      await held(job);
      return job;
    },
    async release(job) {
      await held(job);
      holds.get(job.id)();
      holds.delete(job.id);
      return job.ended;
    },
  };
}

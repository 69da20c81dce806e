import { spawn } from 'node:child_process';
import { runEngine } from '../../src/jobs/engine.ts';

const success = { status: 'success', statusMessage: 'done', featureOutputCount: 0, steps: null };
const answer = (body) => ({ ...success, result: { status: 200, headers: {}, body } });

function forever() {
  for (;;);
}

// A job's workspace names what it does. The test answers `ask`, which is how it holds a job and lets it go.
const workspaces = {
  noop: () => success,
  echo: (job) => answer(job.payload),
  ask: async (_, context) => answer(await context.ask({ bytes: Uint8Array.of(1, 2) })),
  throw() {
    throw new Error('a bug');
  },
  hold: (job, context) =>
    new Promise((resolve) => {
      context.log('info', 'holding');
      context.onInterrupt((why) => resolve({ ...success, status: 'failure', statusMessage: why }));
      context.ask({ hold: job.id }).then(() => resolve({ ...success, effects: String(process.pid) }));
    }),
  spin(job, context) {
    const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' });
    context.ask({ hold: job.id, pids: [process.pid, child.pid] });
    forever();
  },
  crash() {
    process.stderr.write('going down\n');
    process.kill(process.pid, 'SIGKILL');
  },
  holdThenCrash: (job, context) => context.ask({ hold: job.id }).then(workspaces.crash),
  fillHeap() {
    for (const kept = []; ; ) kept.push(new Array(100_000).fill(0.5));
  },
  fillBuffers() {
    const kept = Array.from({ length: 20 }, () => Buffer.alloc(10 * 2 ** 20, 1));
    while (kept.length > 0);
  },
  flood(_, context) {
    for (let line = 0; line < 200_000; line++) context.log('info', `line ${line}`);
    return success;
  },
  burn() {
    const before = process.cpuUsage();
    const kept = Buffer.alloc(150 * 2 ** 20, 1);
    while (process.cpuUsage(before).user < 50_000);
    return { ...success, featureOutputCount: kept[0] };
  },
};

runEngine((greeting) => {
  if (greeting === 'hang') forever();
  if (greeting === 'refuse') throw new Error('this engine will not start');
  return (job, context) => workspaces[job.workspace](job, context);
});

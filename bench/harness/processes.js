import { spawn } from 'node:child_process';

const running = new Set();
const graceMs = 5000;

function signalGroup(pid, signal) {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

process.prependListener('exit', () => {
  for (const { pid } of running) signalGroup(pid, 'SIGKILL');
});

/** Starts a command in a process group of its own, so that its children end with it. `exited` never rejects. */
export function launch(command, { core, env, cwd, stdio }) {
  const [program, ...args] = core === undefined ? command : ['taskset', '-c', String(core), ...command];
  const child = spawn(program, args, { cwd, stdio, env: { ...process.env, ...env }, detached: true });
  const launched = {
    pid: child.pid,
    stdout: child.stdout,
    stderr: child.stderr,
    alive: () => running.has(launched),
    exited: new Promise((resolve) => {
      child.once('error', (error) => resolve(error.message));
      child.once('exit', () => {
        signalGroup(child.pid, 'SIGKILL');
        running.delete(launched);
      });
      child.once('close', (code, signal) => resolve(code ?? signal));
    }),
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      const timer = setTimeout(() => child.kill('SIGKILL'), graceMs);
      await launched.exited;
      clearTimeout(timer);
    },
  };
  if (child.pid !== undefined) running.add(launched);
  return launched;
}

export async function stopAll() {
  await Promise.all([...running].map((launched) => launched.stop()));
}

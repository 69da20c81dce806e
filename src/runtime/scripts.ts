import { type ChildProcess, fork } from 'node:child_process';
import { killGroup } from '../jobs/kill-group.ts';
import type { Bundle, ScriptResult, ScriptScope, Scripts } from '../pipeline/scripts.ts';
import { DataError } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';
import { builtFile } from './built-file.ts';

type Usage = { cpuTime: number; peakMemoryUsage: number };
type Line = { level: 'info' | 'warn' | 'error'; message: string };

export type ToScript =
  { bundle: Bundle; parent: number; memory: number | undefined } | { rows: readonly Row[]; scope: ScriptScope };
export type FromScript = Line | { fault: string } | { results: ScriptResult[]; usage: Usage };

/** How long a process waits for another run of its script. */
const IDLE = 30_000;
/** A script gets its settings through `vars`, and never the server's secrets. */
const PASSED_VARIABLES = ['PATH', 'HOME', 'TMPDIR', 'SystemRoot', 'NODE_EXTRA_CA_CERTS'];

const idle = new Map<ChildProcess, { version: string; timer: NodeJS.Timeout }>();

function spawnFor(bundle: Bundle, root: string, memory: number | undefined): ChildProcess {
  const child = fork(builtFile('script-process'), [], {
    cwd: root,
    env: { ...Object.fromEntries(PASSED_VARIABLES.map((name) => [name, process.env[name]])), TZ: 'UTC' },
    execArgv: ['--enable-source-maps'],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    // A group of its own lets a kill reach whatever the script has started.
    detached: process.platform !== 'win32',
  });
  child.on('error', () => {});
  child.once('exit', () => {
    take(child);
    // What it has started would live on, and could hold its pipes open, so that the run never heard of its end.
    if (child.pid !== undefined) killGroup(child.pid);
  });
  child.send({ bundle, parent: process.pid, memory } satisfies ToScript);
  return child;
}

function take(child: ChildProcess): ChildProcess {
  clearTimeout(idle.get(child)?.timer);
  idle.delete(child);
  return child;
}

function kill(child: ChildProcess): void {
  if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
    killGroup(take(child).pid ?? child.pid);
}

/** Ends the processes that wait for work, so that a command can exit. */
export function stopIdleScripts(): void {
  for (const child of idle.keys()) kill(child);
}

/** Runs scripts in processes that serve one run at a time, so that killing one harms nothing else. */
export function scriptProcesses(
  root: string,
  { memory, onUsage }: { memory?: number | undefined; onUsage?: (usage: Usage) => void } = {},
): Scripts {
  return (bundle, signal, log) => {
    const [waiting] = [...idle].find(([, { version }]) => version === bundle.version) ?? [];
    const child = waiting ? take(waiting) : spawnFor(bundle, root, memory);
    let pending: { resolve(results: ScriptResult[]): void; reject(error: unknown): void } | undefined;
    let death: unknown;
    let said = '';

    function die(reason: unknown): void {
      death ??= reason;
      kill(child);
      pending?.reject(death);
    }
    const ended = (how: string) => die(new DataError('failed', `${bundle.path} ${how}`));
    const onAbort = () => die(signal.reason);
    const onOutput = (text: Buffer) => (said = (said + text).slice(-4096));
    const onClose = (code: number | null, by: string | null) =>
      ended(
        /out of memory|bytes are resident/i.test(said)
          ? 'ran out of memory'
          : by
            ? `was killed by ${by}`
            : `ended its process with code ${code}`,
      );
    function onMessage(message: FromScript): void {
      if ('level' in message) log(message.level, message.message);
      else if ('fault' in message) ended(`failed: ${message.fault}`);
      else {
        onUsage?.(message.usage);
        pending?.resolve(message.results);
        pending = undefined;
      }
    }
    signal.addEventListener('abort', onAbort);
    child.on('message', onMessage).on('close', onClose).stderr?.on('data', onOutput);

    return {
      run: (rows, scope) =>
        new Promise((resolve, reject) => {
          pending = { resolve, reject };
          if (death || signal.aborted) die(signal.reason);
          else child.send({ rows, scope } satisfies ToScript);
        }),
      release() {
        signal.removeEventListener('abort', onAbort);
        child.off('message', onMessage).off('close', onClose).stderr?.off('data', onOutput);
        if (death || pending || !child.connected) kill(child);
        else idle.set(child, { version: bundle.version, timer: setTimeout(kill, IDLE, child).unref() });
      },
    };
  };
}

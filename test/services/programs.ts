import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { vi } from 'vitest';

const debianPostgres = '/usr/lib/postgresql';
const folders = [
  ...process.env.PATH.split(delimiter),
  '/usr/sbin',
  ...(existsSync(debianPostgres)
    ? readdirSync(debianPostgres).map((version) => join(debianPostgres, version, 'bin'))
    : []),
  join(process.env.MILLRACE_SERVICES ?? join(homedir(), '.cache/millrace-services'), 'bin'),
];

function find(program) {
  const found = folders.map((folder) => join(folder, program)).find(existsSync);
  if (!found) throw new Error(`${program} is not installed; run scripts/services.sh`);
  return found;
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** A folder for one server, and the means to run it there. Databases refuse to run as root, so root hands over to `user`. */
export function home(user?) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-service-'));
  const id = (flag) => Number(execFileSync('id', [flag, user]));
  const owner = user && process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const options = { cwd: folder, ...owner };
  return {
    folder,
    run: (program, args) => execFileSync(find(program), args, { ...options, stdio: 'pipe' }),
    /** Waits until `probe` succeeds, and gives the function that stops the server and removes its folder. */
    async start(program, args, probe, { signal = 'SIGKILL', env } = {}) {
      const child = spawn(find(program), args, {
        ...options,
        env: { ...process.env, ...env },
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      const exited = once(child, 'exit');
      let output = '';
      child.stderr.on('data', (chunk) => (output = (output + chunk).slice(-2000)));
      async function stop() {
        child.kill(signal);
        await exited;
        rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      }
      await vi.waitFor(probe, { timeout: 90_000, interval: 200 }).catch(async (cause) => {
        await stop();
        throw new Error(`${program} did not start:\n${output}`, { cause });
      });
      return stop;
    },
  };
}

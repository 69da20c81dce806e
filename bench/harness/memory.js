import { readdirSync, readFileSync } from 'node:fs';

function statusOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch (error) {
    // It ended after /proc was listed.
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return '';
    throw error;
  }
}

const field = (status, name) => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);

/** Resident memory in MB (2^20 bytes) of a process, and of it with all its descendants. */
export function residentMemory(pid) {
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(statusOf)
    .map((status) => ({ id: field(status, 'Pid'), parent: field(status, 'PPid'), mb: field(status, 'VmRSS') / 1024 }));
  const server = processes.find(({ id }) => id === pid);
  if (!server) throw new Error('the server exited while idle');
  const total = ({ id, mb }) =>
    processes.filter(({ parent }) => parent === id).reduce((sum, child) => sum + total(child), mb);
  return { own: server.mb, withChildren: total(server) };
}

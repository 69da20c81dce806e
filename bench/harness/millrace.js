import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { inBench, inRepository } from './paths.js';

export const program = inRepository('dist/millrace.js');

export function requireBuild() {
  if (!existsSync(program)) throw new Error('dist/millrace.js is missing; run `npm run build` first');
}

/** Serving writes a store into the project, so a copy is served. */
export function copyProject(scratch, name) {
  const project = join(scratch, name);
  cpSync(inBench(`projects/${name}`), project, { recursive: true });
  return project;
}

export function millrace({ scratch }, { project, env, ready = '/readyz' }) {
  return {
    name: 'Millrace',
    command: (port) => [process.execPath, program, '-C', project, 'serve', '--port', String(port)],
    env,
    log: join(scratch, 'millrace.log'),
    ready,
  };
}

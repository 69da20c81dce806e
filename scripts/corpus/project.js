// What the corpus scripts share: their argument, and a scratch project that the built command runs.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const command = process.env.MILLRACE_COMMAND ?? fileURLToPath(new URL('../../dist/millrace.js', import.meta.url));

export function corpusPath(path) {
  const [, script, folder] = process.argv;
  if (folder) return resolve(folder, path);
  console.error(`usage: node ${script} <corpus folder>`);
  process.exit(2);
}

/** It is removed, and its server stopped, when this process exits. */
export function scratchProject(files) {
  const root = mkdtempSync(join(tmpdir(), 'millrace-corpus-'));
  process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return {
    remove: (name) => rmSync(join(root, name), { force: true }),
    /** Gives standard output, and throws unless the command exits 0. */
    run: (...args) =>
      execFileSync(process.execPath, [command, '-C', root, ...args], { encoding: 'utf8', stdio: 'pipe' }),
    /** Gives the server's URL. */
    serve() {
      const child = spawn(process.execPath, [command, '-C', root, 'serve', '--port', '0']);
      process.prependListener('exit', () => child.kill('SIGKILL'));
      return new Promise((found, reject) => {
        const lines = [];
        createInterface(child.stderr).on('line', (line) => {
          const url = /"url":"([^"]+)"/.exec(line)?.[1];
          if (url) found(url);
          else lines.push(line);
        });
        child.on('close', () => reject(new Error(lines.join('\n'))));
      });
    },
  };
}

export function conclude(failures, total, what, isKnown = () => false) {
  for (const failure of failures) console.log(`${isKnown(failure) ? 'known' : 'FAILED'} ${failure}`);
  console.log(`${total - failures.length} of ${total} ${what}`);
  process.exit(failures.every(isKnown) && total > 0 ? 0 : 1);
}

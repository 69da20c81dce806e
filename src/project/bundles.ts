import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { BuildFailure, Message } from 'esbuild';
import { fileProblem, type Problem } from '../source/problem.ts';
import { mayHoldScript, scriptFile, scriptPath } from '../steps/script.ts';
import { type ProjectFile, type Snapshot, stampOf } from './snapshot.ts';

const require = createRequire(import.meta.url);
const mention = new RegExp(`^[^#\\n]*?\\bscript["']?:\\s+(?:&\\S+\\s+)?["']?(${scriptFile.source})`, 'gm');
const mentioned = new WeakMap<ProjectFile, string[]>();
/** The files that went into each bundle. */
const sources = new WeakMap<ProjectFile, string[]>();

/**
 * Adds each script that a workspace names, as its bundle. A revision then holds all that its scripts import, and
 * an engine needs neither the sources nor node_modules.
 */
export function addBundles(
  root: string,
  files: Map<string, ProjectFile>,
  problems: Problem[],
  previous?: Snapshot,
): void {
  for (const path of new Set([...files].flatMap(scriptsOf))) {
    const known = previous?.root === root ? previous.files.get(path) : undefined;
    const inputs = known && sources.get(known);
    if (known && inputs && known.stamp === stampAll(inputs)) files.set(path, known);
    else if (mayHoldScript(path) && statSync(join(root, path), { throwIfNoEntry: false })?.isFile()) {
      const built = bundle(root, path, problems);
      const file = known?.stamp === built.stamp && known.version === built.version ? known : built;
      const settled = sources.get(built);
      if (settled) sources.set(file, settled);
      files.set(path, file);
    }
  }
}

function scriptsOf([path, file]: [string, ProjectFile]): string[] {
  if (!path.startsWith('workspaces/') && !path.startsWith('automations/')) return [];
  const paths =
    mentioned.get(file) ??
    [...String(file.bytes).matchAll(mention)].map(([, written = '']) => scriptPath(written, path));
  mentioned.set(file, paths);
  return paths;
}

function stampAll(locations: readonly string[]): string {
  const stats = locations.map((location) => statSync(location, { throwIfNoEntry: false }));
  return stats.map((one) => one && stampOf(one)).join();
}

/** One that cannot be built is held as empty, and tried again at each scan. */
function bundle(root: string, path: string, problems: Problem[]): ProjectFile {
  const { buildSync }: typeof import('esbuild') = require('esbuild');
  const location = join(root, path);
  const readAt = Date.now();
  const empty = { location, size: 0, stamp: stampAll([location]), readAt, version: '', bytes: Buffer.alloc(0) };
  try {
    const { outputFiles, metafile } = buildSync({
      entryPoints: [`./${path}`],
      absWorkingDir: root,
      outfile: 'script.mjs',
      bundle: true,
      write: false,
      metafile: true,
      format: 'esm',
      platform: 'node',
      target: 'node20.19',
      // Errors then name the script's own lines, in the same words on every machine.
      sourcemap: 'inline',
      sourceRoot: 'file:///millrace-project/',
      sourcesContent: false,
      banner: {
        js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
      },
      logLevel: 'silent',
    });
    if (!Object.values(metafile.outputs).some(({ exports }) => exports.includes('default'))) {
      problems.push(fileProblem(path, 'a script exports the function to call: export default (row) => …'));
      return empty;
    }
    const bytes = Buffer.from(outputFiles[0]?.contents ?? []);
    const inputs = Object.keys(metafile.inputs).map((input) => resolve(root, input));
    const file = {
      location,
      size: bytes.length,
      stamp: stampAll(inputs),
      readAt,
      version: hash('sha256', bytes, 'base64url'),
      bytes,
    };
    // What was edited while it was read is read again.
    const isSettled = inputs.every((input) => (statSync(input, { throwIfNoEntry: false })?.ctimeMs ?? 0) < readAt - 10);
    if (isSettled) sources.set(file, inputs);
    return file;
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    problems.push(...error.errors.map((message) => toProblem(message, path)));
    return empty;
  }
}

function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && 'errors' in error;
}

function toProblem({ text, location }: Message, path: string): Problem {
  const problem = fileProblem(location?.file ?? path, text);
  return location
    ? { ...problem, line: location.line, column: location.column + 1, source: location.lineText }
    : problem;
}

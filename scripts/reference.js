// Rewrites .schemas/ and docs/reference/ from the definitions. With --check, it only lists the files that are stale.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const folders = ['.schemas', 'docs/reference'];

/** Node 20 cannot import TypeScript. The command is bundled too, so that an old `dist/` cannot give old help. */
async function generatedFiles() {
  // Inside node_modules, the bundles find the packages.
  const cache = join(root, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const outdir = mkdtempSync(join(cache, 'reference-'));
  try {
    await build({
      absWorkingDir: root,
      entryPoints: { files: 'scripts/reference/files.js', millrace: 'src/cli/main.ts' },
      outdir,
      outExtension: { '.js': '.mjs' },
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
      logLevel: 'warning',
    });
    const { files } = await import(pathToFileURL(join(outdir, 'files.mjs')).href);
    return files(join(outdir, 'millrace.mjs'));
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

const wanted = await generatedFiles();
const present = folders
  .filter((folder) => existsSync(join(root, folder)))
  .flatMap((folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`));
const textOf = (path) => (present.includes(path) ? readFileSync(join(root, path), 'utf8') : undefined);
const stale = [...new Set([...wanted.keys(), ...present])].filter((path) => wanted.get(path) !== textOf(path));

for (const path of stale) {
  if (process.argv.includes('--check')) {
    console.error(`${path} is stale; run "npm run generate"`);
    process.exitCode = 1;
  } else if (wanted.has(path)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), wanted.get(path));
    console.error(`wrote ${path}`);
  } else {
    rmSync(join(root, path));
    console.error(`removed ${path}`);
  }
}

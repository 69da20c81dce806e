// Bundles the command. Loading one file in place of several hundred halves the time to start.
import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(await readFile('package.json', 'utf8'));

/** Needed at every start. Every other package stays in node_modules, and loads when it is first used. */
const bundled = [
  '@hono/node-server',
  'acorn',
  'fastest-levenshtein',
  'hono',
  'keyv',
  'kysely',
  'lossless-json',
  'lru-cache',
  'yaml',
  'zod',
  'commander',
  'sonic-boom',
];

// Old chunks stay unless asked, since a server that is running may yet load one.
if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    millrace: 'src/cli/main.ts',
    engine: 'src/server/engine.ts',
    'store-worker': 'src/store/worker.ts',
    'script-process': 'src/runtime/script-process.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
  // Bundled CommonJS packages need `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});

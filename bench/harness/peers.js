import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { inBench } from './paths.js';
import { launch } from './processes.js';
import { progress } from './progress.js';

const needed = 'Node-RED needs Node 22.9 or later';

async function install(command, cwd) {
  const outcome = await launch(command, { cwd, stdio: ['ignore', process.stderr, process.stderr] }).exited;
  if (outcome !== 0) throw new Error(`\`${command.join(' ')}\` failed (${outcome})`);
}

async function fromCondaForge(wanted, prefix, advice) {
  if (spawnSync('micromamba', ['--version']).error) throw new Error(`${advice}, or install micromamba to fetch one`);
  progress(`Installing ${wanted} into ${prefix}`);
  // micromamba refuses a folder that an interrupted install left behind.
  rmSync(prefix, { recursive: true, force: true });
  await install(['micromamba', 'create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', wanted]);
}

/** Distributions ship older and slower versions, so the one on the PATH is not used. */
export async function findMiller() {
  const program = process.env.BENCH_PEER_MILLER ?? inBench('.miller/bin/mlr');
  if (!existsSync(program))
    await fromCondaForge('miller=6.21', inBench('.miller'), 'set BENCH_PEER_MILLER to an `mlr`');
  return {
    program,
    name: spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout.trim().replace('mlr', 'Miller'),
  };
}

function suitable(node) {
  const { stdout } = spawnSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' });
  const nodeVersion = stdout?.trim() ?? '';
  const [major, minor] = nodeVersion.split('.').map(Number);
  return major > 22 || (major === 22 && minor >= 9) ? { node, nodeVersion } : undefined;
}

async function findNode() {
  const chosen = process.env.BENCH_PEER_NODE;
  if (chosen) {
    const found = suitable(chosen);
    if (!found) throw new Error(`${needed}, and BENCH_PEER_NODE (${chosen}) does not name such a program`);
    return found;
  }
  const prefix = inBench('.node');
  const found = suitable(process.execPath) ?? suitable(`${prefix}/bin/node`);
  if (found) return found;

  const advice = `${needed}: set BENCH_PEER_NODE to such a \`node\``;
  await fromCondaForge('nodejs=24', prefix, advice);
  const installed = suitable(`${prefix}/bin/node`);
  if (!installed) throw new Error(`${advice}; the one that micromamba installed does not run`);
  return installed;
}

async function installPackages() {
  const lock = createHash('sha256')
    .update(readFileSync(inBench('peers/package-lock.json')))
    .digest('hex');
  const stamp = inBench('peers/node_modules/.installed-lock');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return;
  progress('Installing the peers into bench/peers');
  // npm runs on this Node, and would warn of the one that Node-RED needs.
  await install(['npm', 'ci', '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'], inBench('peers'));
  writeFileSync(stamp, lock);
}

/** Installs what is missing, and names the Node that runs Node-RED. */
export async function installPeers() {
  const node = await findNode();
  await installPackages();
  return node;
}

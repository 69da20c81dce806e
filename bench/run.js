import { parseArgs } from 'node:util';
import { describeMachine, requireTools } from './harness/machine.js';
import { requireBuild } from './harness/millrace.js';
import { installPeers } from './harness/peers.js';
import { progress } from './harness/progress.js';
import { withScratch } from './harness/scratch.js';
import { failedRow, renderTable } from './harness/table.js';
import { workloads } from './workloads/list.js';

const usage = [
  'Usage: node bench/run.js [workload…] [--seconds N] [--rounds N]',
  '',
  ...workloads.map(({ id, title }) => `  ${id}  ${title}`),
  '',
  '  --seconds N  length of a warm-up, a timed run, and the wait before idle memory is read (default 5)',
  '  --rounds N   timed runs for each contender (default 3)',
].join('\n');

function count(option, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${option} takes a whole number above 0, not "${text}"`);
  return Number(text);
}

function select(id) {
  const workload = workloads.find((candidate) => candidate.id === id.toUpperCase());
  if (!workload) throw new Error(`unknown workload "${id}"`);
  return workload;
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        seconds: { type: 'string', default: '5' },
        rounds: { type: 'string', default: '3' },
        help: { type: 'boolean', short: 'h' },
      },
    });
    return {
      help: values.help,
      selected: positionals.length > 0 ? positionals.map(select) : workloads,
      seconds: count('seconds', values.seconds),
      rounds: count('rounds', values.rounds),
    };
  } catch (error) {
    console.error(`error: ${error.message}\n\n${usage}`);
    process.exit(2);
  }
}

async function main({ help, selected, seconds, rounds }) {
  if (help) return console.log(usage);
  requireTools();
  requireBuild();
  const peers = await installPeers();
  const rows = [];
  for (const workload of selected) {
    progress(`${workload.title} (${workload.id})`);
    try {
      const results = await withScratch((scratch) => workload.run({ scratch, peers, seconds, rounds }));
      rows.push(...results.map((row) => ({ workload: workload.title, ...row })));
    } catch (error) {
      progress(`  failed: ${error.message}`);
      rows.push(failedRow(workload.title));
      // A missed target is a result; only a workload that could not be measured is a failure.
      process.exitCode = 1;
    }
  }
  console.log(`${renderTable(rows)}\n\n${describeMachine(peers)}\n- Rounds: ${rounds} of ${seconds} s`);
}

// Servers have process groups of their own, so the terminal's signal misses them: the exit handlers end them.
for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
  process.on(signal, () => process.exit(code));
}

await main(readArguments()).catch((error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});

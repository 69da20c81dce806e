import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { serverCore } from '../harness/machine.js';
import { median } from '../harness/median.js';
import { copyProject, program } from '../harness/millrace.js';
import { findMiller } from '../harness/peers.js';
import { launch } from '../harness/processes.js';
import { progress } from '../harness/progress.js';
import { interleave } from '../harness/rounds.js';
import { times, verdict } from '../harness/table.js';

const regions = ['north', 'south', 'east', 'west', 'centre', 'coast', 'islands', 'abroad'];
const products = ['keyboard', 'monitor', 'laptop', 'dock', 'cable', 'headset', 'camera'];
const figures = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${Math.round(megabytes)} MB`;

function writeOrders(path, count) {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const file = openSync(path, 'w');
  writeSync(file, 'id,day,customer,region,product,price,quantity,status\n');
  for (let from = 0; from < count; from += 10_000) {
    const lines = Array.from({ length: 10_000 }, (_, index) => {
      const day = `2026-${String(1 + random(12)).padStart(2, '0')}-${10 + random(19)}`;
      const what = `${regions[random(8)]},${products[random(7)]},${(random(100_000) / 100).toFixed(2)},${1 + random(9)}`;
      return `${from + index},${day},C${random(50_000)},${what},${random(10) ? 'shipped' : 'returned'}\n`;
    });
    writeSync(file, lines.join(''));
  }
  closeSync(file);
}

/** The whole process, on one core. GNU time reads its peak memory. */
async function measure(command, scratch) {
  const report = join(scratch, 'time');
  const started = performance.now();
  const child = launch(['time', '-f', '%M', '-o', report, ...command], {
    core: serverCore(),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, outcome] = await Promise.all([text(child.stdout), child.exited]);
  if (outcome !== 0) throw new Error(`\`${command.join(' ')}\` failed (${outcome})`);
  const means = JSON.parse(output).map(({ region, total_mean }) => `${region} ${total_mean.toFixed(5)}`);
  return {
    means: means.join(),
    seconds: (performance.now() - started) / 1000,
    megabytes: readFileSync(report, 'utf8') / 1024,
  };
}

export const table = {
  id: 'B7',
  title: 'Filter, compute and average a CSV of 1M rows',
  async run({ scratch, rounds }) {
    const miller = await findMiller();
    const orders = join(scratch, 'orders.csv');
    const ours = [
      process.execPath,
      program,
      '-C',
      copyProject(scratch, 'table'),
      'run',
      'bench/means',
      '-p',
      `orders=${orders}`,
    ];
    const verbs = [
      'filter',
      '$quantity > 2',
      'then',
      'put',
      '$total = $price * $quantity',
      'then',
      'stats1',
      '-a',
      'mean',
      '-f',
      'total',
      '-g',
      'region',
    ];
    const contenders = [
      { name: 'Millrace', command: ours },
      { name: miller.name, command: [miller.program, '--icsv', '--ojson', ...verbs, orders] },
    ];

    writeOrders(orders, 1_000_000);
    const answers = [await measure(ours, scratch), await measure(contenders[1].command, scratch)];
    if (answers[0].means !== answers[1].means)
      throw new Error(`the answers differ: ${answers.map(({ means }) => means).join(' and ')}`);
    const results = await interleave(contenders, Math.max(5, rounds), async ({ command }, label) => {
      const result = await measure(command, scratch);
      progress(`${label}: ${figures(result)}`);
      return result;
    });
    const [mine, theirs] = results.map((runs) => ({
      seconds: median(runs.map(({ seconds }) => seconds)),
      megabytes: median(runs.map(({ megabytes }) => megabytes)),
    }));

    writeOrders(orders, 10_000_000);
    const large = await measure(ours, scratch);
    const speed = theirs.seconds / mine.seconds;
    return [
      {
        millrace: figures(mine),
        peer: `${miller.name}: ${figures(theirs)}`,
        ratio: `${times(speed)} the speed`,
        must: '≥ 1.25x, < 150 MB',
        aim: '≥ 2x',
        reached: verdict({ must: speed >= 1.25 && mine.megabytes < 150, aim: speed >= 2 }),
      },
      {
        workload: 'The same with 10M rows',
        millrace: figures(large),
        must: '< 150 MB',
        reached: verdict({ must: large.megabytes < 150 }),
      },
    ];
  },
};

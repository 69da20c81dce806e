import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { serverCore } from '../harness/machine.js';
import { median } from '../harness/median.js';
import { copyProject, program } from '../harness/millrace.js';
import { inBench } from '../harness/paths.js';
import { launch } from '../harness/processes.js';
import { progress } from '../harness/progress.js';
import { interleave } from '../harness/rounds.js';
import { milliseconds, times, verdict } from '../harness/table.js';

const peer = 'A turf loop';

function writePoints(path, count) {
  let seed = 1;
  const random = (most) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return (2 * (seed / 2_147_483_647) - 1) * most;
  };
  const lines = Array.from({ length: count }, (_, id) =>
    JSON.stringify({ id, geometry: { type: 'Point', coordinates: [random(180), random(90)] } }),
  );
  writeFileSync(path, `${lines.join('\n')}\n`);
}

/** Each line of the stream, with the time at which it came. */
async function timedLines(input) {
  const lines = [];
  for await (const line of createInterface({ input })) lines.push({ line, time: performance.now() });
  return lines;
}

/**
 * A fresh process on one core. Each contender says when it has the points in memory and when it has every answer,
 * so the join includes loading libraries, reading the polygons and building any index, with nothing warmed up.
 */
async function measure(command) {
  const started = performance.now();
  const child = launch(command, { core: serverCore(), stdio: ['ignore', 'pipe', 'pipe'] });
  const [output, lines, outcome] = await Promise.all([text(child.stdout), timedLines(child.stderr), child.exited]);
  const whole = performance.now() - started;
  const [from, to] = ['join starts', 'join ends'].map((mark) => lines.find(({ line }) => line.includes(mark)));
  if (outcome !== 0 || !from || !to)
    throw new Error(`\`${command.join(' ')}\` failed (${outcome}): ${lines.map(({ line }) => line).join('\n')}`);
  return { names: JSON.parse(output)[0].names, alone: to.time - from.time, whole };
}

function row([ours, theirs], figure) {
  const [mine, peers] = [ours, theirs].map((runs) => median(runs.map((run) => run[figure])));
  const speed = peers / mine;
  return {
    speed,
    cells: {
      millrace: milliseconds(mine),
      peer: `${peer}: ${milliseconds(peers)}`,
      ratio: `${times(speed)} the speed`,
    },
  };
}

export const spatialJoin = {
  id: 'GEO',
  title: 'Find the country of 100k points: the join alone',
  async run({ scratch, rounds }) {
    if (!process.env.BENCH_COUNTRIES)
      return [{ reached: "not measured: set BENCH_COUNTRIES to Natural Earth's 1:110m countries, as GeoJSON" }];
    const countries = resolve(process.env.BENCH_COUNTRIES);
    const points = join(scratch, 'points.ndjson');
    const run = [process.execPath, program, '-C', copyProject(scratch, 'spatial-join'), 'run', 'bench/countries'];
    const contenders = [
      { name: 'Millrace', command: [...run, '-p', `points=${points}`, '-p', `countries=${countries}`] },
      { name: peer, command: [process.execPath, inBench('peers/turf/countries.js'), points, countries] },
    ];

    writePoints(points, 100_000);
    const [ours, theirs] = [await measure(contenders[0].command), await measure(contenders[1].command)];
    if (!theirs.names.some(Boolean)) throw new Error('no point lies in a feature that has the property "name"');
    if (JSON.stringify(ours.names) !== JSON.stringify(theirs.names)) throw new Error('the answers differ');
    const results = await interleave(contenders, Math.max(5, rounds), async ({ command }, label) => {
      const { alone, whole } = await measure(command);
      progress(`${label}: ${milliseconds(alone)} of ${milliseconds(whole)}`);
      return { alone, whole };
    });

    const { speed, cells } = row(results, 'alone');
    return [
      { ...cells, must: '≥ 10x', reached: verdict({ must: speed >= 10 }) },
      { workload: 'The same as whole processes, with start-up and files', ...row(results, 'whole').cells },
    ];
  },
};

import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../harness/median.js';
import { copyProject, millrace } from '../harness/millrace.js';
import { inBench } from '../harness/paths.js';
import { launch } from '../harness/processes.js';
import { progress } from '../harness/progress.js';
import { host, postJson, send } from '../harness/request.js';
import { interleave } from '../harness/rounds.js';
import { freePort, startServer } from '../harness/server.js';
import { perSecond, rateRow, verdict } from '../harness/table.js';
import { startLoad } from '../harness/wrk.js';

const token = randomBytes(32).toString('base64url');
const headers = { Authorization: `Bearer ${token}` };
const submit = (path, workspace) => postJson(path, { repository: 'bench', workspace }, headers);

async function countJobs({ port }, path, statuses) {
  const query = statuses.map((status) => `status=${status}`).join('&');
  return JSON.parse((await send(port, { path: `${path}?${query}`, headers })).text).totalCount;
}

async function startMillrace(bench) {
  const project = copyProject(bench.scratch, 'jobs');
  const server = await startServer(millrace(bench, { project, env: { MILLRACE_ADMIN_TOKEN: token } }), {
    pinned: false,
  });
  const count = (...statuses) => countJobs(server, '/fmeapiv4/jobs', statuses);
  return { ...server, path: '/fmeapiv4/jobs', done: () => count('success'), pending: () => count('queued', 'running') };
}

async function startBullmq({ scratch }) {
  const redisPort = String(await freePort());
  const durable = ['--appendonly', 'yes', '--appendfsync', 'always', '--save', '', '--dir', scratch];
  launch(['redis-server', '--bind', host, '--port', redisPort, ...durable], { stdio: 'ignore' });
  launch([process.execPath, inBench('peers/bullmq/worker.js'), redisPort], { stdio: 'ignore' });
  const command = (port) => [process.execPath, inBench('peers/bullmq/server.js'), String(port), redisPort];
  const name = 'BullMQ on Redis, behind Hono';
  const server = await startServer(
    { name, command, log: join(scratch, 'bullmq.log'), ready: '/count?status=active' },
    { pinned: false },
  );
  const count = (...statuses) => countJobs(server, '/count', statuses);
  return { ...server, path: '/jobs', done: () => count('completed'), pending: () => count('waiting', 'active') };
}

/** From the first submission until the last job is done. */
async function jobsPerSecond(server, seconds) {
  const before = await server.done();
  const started = performance.now();
  const { requests, badStatuses, socketErrors } = await startLoad(
    server,
    submit(server.path, 'noop'),
    seconds,
  ).summary();
  while ((await server.pending()) > 0) await sleep(20);
  const elapsed = (performance.now() - started) / 1000;
  const done = (await server.done()) - before;
  if (badStatuses + socketErrors > 0 || done < requests) {
    throw new Error(`${server.name} refused ${badStatuses + socketErrors}, and finished ${done} of ${requests}`);
  }
  return done / elapsed;
}

async function latencyBesideHeavyJob(server, seconds) {
  const { id } = JSON.parse((await send(server.port, submit(server.path, 'heavy'))).text);
  const samples = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(5)) {
    const started = performance.now();
    const { status } = await send(server.port, { path: '/api/bench/ping' });
    if (status !== 200) throw new Error(`the endpoint answered ${status}`);
    samples.push(performance.now() - started);
  }
  const cancelled = await send(server.port, { method: 'POST', path: `${server.path}/${id}/cancel`, headers });
  if (cancelled.status !== 204) throw new Error('the heavy job ended too soon');
  return samples.sort((a, b) => a - b)[Math.floor(samples.length * 0.99)];
}

export const jobs = {
  id: 'B6',
  title: 'Submit no-op jobs over HTTP, until all are done and on disk',
  async run(bench) {
    const servers = [await startMillrace(bench), await startBullmq(bench)];
    for (const server of servers) await jobsPerSecond(server, bench.seconds);
    const rates = await interleave(servers, bench.rounds, async (server, label) => {
      const rate = await jobsPerSecond(server, bench.seconds);
      progress(`${label}: ${perSecond(rate)}`);
      return rate;
    });
    const p99 = await latencyBesideHeavyJob(servers[0], bench.seconds);
    return [
      rateRow(median(rates[0]), servers[1].name, median(rates[1]), { must: 1.5, aim: 2 }),
      {
        workload: "An endpoint's 99th percentile beside a CPU-heavy job",
        millrace: `${p99.toFixed(1)} ms`,
        must: '< 10 ms',
        reached: verdict({ must: p99 < 10 }),
      },
    ];
  },
};

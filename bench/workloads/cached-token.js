import { randomBytes } from 'node:crypto';
import { expectStatus } from '../harness/answers.js';
import { hono } from '../harness/hono.js';
import { copyProject, millrace } from '../harness/millrace.js';
import { startServer } from '../harness/server.js';
import { compareThroughput } from '../harness/throughput.js';

const path = '/api/bench/ping';

export const cachedToken = {
  id: 'B3',
  title: 'GET a cached answer with a bearer token',
  async run(bench) {
    const token = randomBytes(32).toString('base64url');
    const project = copyProject(bench.scratch, 'cached');
    const ours = await startServer(millrace(bench, { project, env: { BENCH_TOKEN: token } }));
    const peer = await startServer({ ...hono(bench), name: 'Hono, checking no token' });
    const request = { path, headers: { Authorization: `Bearer ${token}` } };

    // The figure means nothing unless the token is checked even when the cache holds the answer.
    await expectStatus(ours, request, 200);
    await expectStatus(ours, { path }, 401);
    return compareThroughput(bench, request, ours, [{ server: peer, must: 0.7, aim: 0.9 }]);
  },
};

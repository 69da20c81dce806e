import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asAdmin, makeProject, spawnServer } from '../harness.ts';

const rounds = Number(process.env.CRASH_ROUNDS ?? 4);
const seed = Number(process.env.CRASH_SEED ?? 1);

const files = {
  'flow.config.yaml': 'engines: { a: {}, b: {} }',
  'apis/work.yaml': `
    security: public
    async: true
    endpoints:
      POST /echo: { workspace: work/echo }
      POST /count: { workspace: work/count }`,
  'workspaces/work/echo.yaml': `
    steps:
      - clone: 300
      - limit: { offset: 299 }
      - respond: { one: true }`,
  // What a job remembers commits with its end, so the counter is the number of completions.
  'workspaces/work/count.yaml': `
    state: { runs: 0 }
    steps:
      - remember:
          runs: \${{ state.runs + 1 }}
      - respond:
          body:
            run: \${{ state.runs + 1 }}`,
};

const moments = fc.sample(
  fc.record({ engines: fc.array(fc.nat(400), { maxLength: 2 }), server: fc.nat(400), victim: fc.nat(1) }),
  { numRuns: rounds, seed, unbiased: true },
);

test('guarantee 14: no acknowledged job is lost or completed twice, whatever is killed and when', {
  timeout: 60_000 + rounds * 10_000,
}, async () => {
  const project = makeProject(files);
  const acknowledged = [];
  let sent = 0;
  const enginePids = async (server) => {
    const { json } = await server.request('/fmeapiv4/engines', { headers: asAdmin });
    return json.items.map(({ pid }) => pid).filter(Boolean);
  };

  for (const moment of moments) {
    const server = await spawnServer(project);
    let isUp = true;
    const callers = Array.from({ length: 6 }, async (_, index) => {
      while (isUp) {
        const [kind, n] = [index === 0 ? 'count' : 'echo', ++sent];
        const reply = await server.request(`POST /api/work/${kind}`, { json: { n } }).catch(() => undefined);
        if (reply?.status === 202) acknowledged.push({ kind, n, id: reply.json.id });
        await sleep(index === 0 ? 30 : 10);
      }
    });
    await expect.poll(() => enginePids(server)).not.toEqual([]);
    for (const delay of moment.engines) {
      await sleep(delay);
      const pids = await enginePids(server);
      if (pids.length > 0) process.kill(pids[moment.victim % pids.length], 'SIGKILL');
    }
    await sleep(moment.server);
    server.child.kill('SIGKILL');
    await server.exited;
    isUp = false;
    await Promise.all(callers);
  }

  const server = await spawnServer(project);
  const count = async (query) =>
    (await server.request(`/fmeapiv4/jobs?${query}`, { headers: asAdmin })).json.totalCount;
  await expect.poll(() => count('status=queued&status=running'), { timeout: 50_000 + rounds * 2000 }).toBe(0);
  expect(await count('status=failure&status=cancelled')).toBe(0);
  expect(acknowledged.length).toBeGreaterThan(rounds);

  const runs = [];
  for (const { kind, n, id } of acknowledged) {
    const { status, json } = await server.request(`/api/result/${id}`);
    expect(status).toBe(200);
    if (kind === 'echo') expect(json).toEqual({ n });
    else runs.push(json.run);
  }
  expect(new Set(runs).size).toBe(runs.length);
  const completed = await count('workspace=count');
  expect(JSON.parse(project.cli(['run', 'work/count']).stdout)).toEqual({ run: completed + 1 });
});

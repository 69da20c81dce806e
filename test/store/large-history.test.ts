import { expect, test } from 'vitest';
import { asAdmin, makeProject, spawnServer } from '../harness.ts';
import { ending, newJob, opened, start } from './fixtures.ts';

// With HISTORY_JOBS set, this is also the measurement in docs/store.md.
const total = Number(process.env.HISTORY_JOBS ?? 6000);
const workspaces = Number(process.env.HISTORY_WORKSPACES ?? 2000);
const batch = 1000;

/** Stands in for a random number, and is the same in every run. */
function scatter(id: number, salt: number): number {
  const mixed = Math.imul(id ^ salt, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8;
}

const epoch = Date.now() - 24 * 60 * 60 * 1000;
function jobNumbered(id: number) {
  const workspace = scatter(id, 1) % workspaces;
  const timeStarted = epoch + id * 10 + (scatter(id, 2) % 60_000);
  return {
    id,
    repository: `r${workspace % 5}`,
    workspace: `w${workspace}`,
    queue: workspace % 7 ? 'Default' : 'heavy',
    engineName: `e${scatter(id, 3) % 4}`,
    status: (['failure', 'cancelled'] as const)[scatter(id, 4) % 10] ?? ('success' as const),
    timeQueued: epoch + id * 10,
    timeStarted,
    timeFinished: timeStarted + (scatter(id, 5) % (id % 100 ? 5000 : 3_600_000)),
  };
}

async function fill(folder: string): Promise<void> {
  const store = await opened(folder);
  for (let first = 1; first <= total; first += batch) {
    const jobs = Array.from({ length: Math.min(batch, total - first + 1) }, (_, index) => jobNumbered(first + index));
    const add = jobs.map(({ repository, workspace, queue, timeQueued }) =>
      newJob({ repository, workspace, queue, timeQueued }),
    );
    await store.commit({ add });
    for (const { id, engineName, timeStarted } of jobs) store.started(start(id, { engineName, timeStarted }));
    await Promise.all(
      jobs.map(({ id, status, timeFinished }) => store.commit({ end: ending(id, { status, timeFinished }) })),
    );
  }
  await store.close();
}

const filters = [
  {},
  { status: 'success' },
  { status: 'failure', engineName: 'e1' },
  { repository: 'r2' },
  { repository: 'r2', workspace: 'w7' },
  { queue: 'Default' },
];
const sorts = ['timeQueued', 'timeStarted', 'timeFinished'].flatMap((by) => [`${by}_asc`, `${by}_desc`]);

test('a server pages through a large and varied history', { timeout: 60_000 + total }, async () => {
  const project = makeProject({ 'workspaces/r2/w7.yaml': 'steps: [{ limit: 1 }]' });
  const times: Record<string, number[]> = {};
  async function timed<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const before = performance.now();
    const result = await work();
    times[name] = [...(times[name] ?? []), Math.round(performance.now() - before)];
    return result;
  }
  async function restarted(name: string) {
    for (let round = 0; round < 3; round++) {
      const { child, exited } = await timed(name, () => spawnServer(project));
      child.kill();
      await exited;
    }
  }
  await restarted('start, with no history');
  await timed('fill', () => fill(project.path('.flow')));
  await restarted('start');

  const server = await spawnServer(project);
  const get = async (path: string) => (await server.request(`/fmeapiv4/${path}`, { headers: asAdmin })).json;
  const expectedOf = (filter: object) => {
    const [ids, entries] = [[], Object.entries(filter)];
    for (let id = 1; id <= total; id++) {
      const job = jobNumbered(id);
      if (entries.every(([name, value]) => job[name] === value)) ids.push(id);
    }
    return ids;
  };
  await get('jobs');
  for (const filter of filters) {
    const ids = expectedOf(filter);
    for (const sort of sorts) {
      const [by, direction] = sort.split('_');
      const keys = Float64Array.from(ids, (id) => jobNumbered(id)[by]).sort();
      if (direction === 'desc') keys.reverse();
      for (const offset of [0, ids.length >> 1, Math.max(0, ids.length - 50)]) {
        for (const limit of [100, 1000]) {
          const query = new URLSearchParams({ ...filter, sort, offset, limit });
          const { items, totalCount } = await timed(`page of ${limit}`, () => get(`jobs?${query}`));
          expect(totalCount).toBe(ids.length);
          expect(items.map((job) => Date.parse(job[by]))).toEqual([...keys.subarray(offset, offset + limit)]);
        }
      }
    }
  }
  const runs = expectedOf({ workspace: 'w7' }).length;
  for (let round = 0; round < 5; round++) {
    expect((await timed('totals', () => get('workspaces'))).items).toMatchObject([{ totalRuns: runs }]);
  }

  if (!process.env.HISTORY_JOBS) return;
  for (const [name, all] of Object.entries(times)) {
    all.sort((a, b) => a - b);
    console.log(`${name}: median ${all[all.length >> 1]} ms, slowest ${all.slice(-5)} ms`);
  }
});

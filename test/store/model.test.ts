import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jobsInBlock } from '../../src/store/blocks.ts';
import { type Job, type JobQuery, jobStatuses } from '../../src/store/store.ts';
import { ending, everything, newJob, opened, start } from './fixtures.ts';

type Modelled = Pick<Job, 'id' | 'workspace' | 'queue' | 'status' | 'attempt' | 'engineName'> &
  Pick<Job, 'timeStarted' | 'timeFinished'>;

const name = fc.constantFrom('a', 'b');
const maybe = <Value>(value: fc.Arbitrary<Value>) => fc.option(value, { nil: undefined, freq: 2 });
const step = fc.record({
  kind: fc.constantFrom('add', 'add', 'start', 'start', 'end', 'end', 'requeue', 'wait', 'crowd', 'tidy'),
  pick: fc.nat(),
  attempt: fc.nat(2),
  skew: fc.nat(12),
  first: name,
  second: name,
  status: fc.constantFrom('success', 'failure', 'cancelled'),
});
const query: fc.Arbitrary<JobQuery> = fc.record({
  status: maybe(fc.subarray([...jobStatuses], { minLength: 1 })),
  workspace: maybe(name),
  queue: maybe(name),
  engineName: maybe(name),
  sort: fc.record({ by: fc.constantFrom('timeQueued', 'timeStarted', 'timeFinished'), descending: fc.boolean() }),
  limit: fc.nat(5),
  offset: fc.nat(8),
});

function pageOf(jobs: Modelled[], { status, sort, limit, offset, ...filters }: JobQuery) {
  const sign = sort.descending ? -1 : 1;
  const rank = (job: Modelled) => {
    const time = sort.by === 'timeQueued' ? job.id : job[sort.by];
    return time === null ? 1e9 : sign * time;
  };
  const found = jobs
    .filter((job) => !status || status.includes(job.status))
    .filter((job) =>
      (['workspace', 'queue', 'engineName'] as const).every((by) => (filters[by] ?? job[by]) === job[by]),
    )
    .sort((a, b) => rank(a) - rank(b) || sign * (a.id - b.id));
  return { items: found.slice(offset, offset + limit), totalCount: found.length };
}

function totalsOf(jobs: Modelled[]) {
  return ['a', 'b'].flatMap((workspace) => {
    const ended = jobs.filter((job) => job.workspace === workspace && job.timeFinished !== null);
    const elapsed = ended.map((job) => (job.timeStarted === null ? 0 : Number(job.timeFinished) - job.timeStarted));
    const failures = ended.filter((job) => job.status === 'failure').length;
    const runs = ended.length;
    return runs ? { workspace, runs, failures, cpuTime: 5 * runs, elapsedTime: elapsed.reduce((a, b) => a + b) } : [];
  });
}

test('pages, totals and pending jobs agree with a plain list after any series of writes', async () => {
  const steps = fc.array(step, { minLength: 30, maxLength: 70 });
  const property = fc.asyncProperty(steps, fc.array(query, { minLength: 20, maxLength: 20 }), async (all, queries) => {
    const store = await opened();
    let jobs: Modelled[] = [];
    let lastId = 0;
    let crowds = 0;
    const commits: Promise<void>[] = [];
    for (const [now, { kind, pick, attempt, skew, first, second, status }] of all.entries()) {
      const few = jobs.filter((each) => each.timeFinished === null || each.attempt > 0);
      const job = few[pick % few.length];
      const current = job?.timeFinished === null && attempt >= job.attempt;
      const time = now + skew;
      if (kind === 'add' || !job) {
        const fields = { workspace: first, queue: second };
        const times = { timeStarted: null, timeFinished: null };
        jobs.push({ id: ++lastId, ...fields, ...times, status: 'queued', attempt: 0, engineName: null });
        expect(await store.commit({ add: [newJob(fields)] })).toEqual([lastId]);
      } else if (kind === 'start') {
        store.started(start(job.id, { attempt, engineName: first, timeStarted: time }));
        if (current) Object.assign(job, { status: 'running', attempt, engineName: first, timeStarted: time });
      } else if (kind === 'end') {
        const committed = store.commit({ end: ending(job.id, { attempt, status, timeFinished: time }) });
        commits.push(committed.then((ids) => expect(ids).toEqual(current ? [] : undefined)));
        if (current) Object.assign(job, { status, attempt, timeFinished: time });
      } else if (kind === 'requeue') {
        store.requeued(job.id, 0);
        if (job.timeFinished === null) Object.assign(job, { status: 'queued', engineName: null, timeStarted: null });
      } else if (kind === 'tidy') {
        await store.tidy(now - 20);
        jobs = jobs.filter((each) => (each.timeFinished ?? Infinity) >= now - 20);
      } else if (kind === 'crowd' && crowds++ < 3) {
        // The jobs that follow fall into another block.
        const fields = { workspace: first, queue: second };
        await store.commit({ add: Array.from({ length: jobsInBlock - skew }, () => newJob(fields)) });
        const ids = Array.from({ length: jobsInBlock - skew }, () => ++lastId);
        await Promise.all(ids.map((id) => store.commit({ end: ending(id, { attempt: 0, timeFinished: time }) })));
        const ended = {
          status: 'success',
          attempt: 0,
          engineName: null,
          timeStarted: null,
          timeFinished: time,
        } as const;
        jobs.push(...ids.map((id) => ({ id, ...fields, ...ended })));
      } else await Promise.all(commits);
    }
    await Promise.all(commits);
    for (const each of queries.flatMap((one) => [
      one,
      { ...everything, sort: one.sort, offset: one.offset, limit: 3 },
      { ...everything, sort: one.sort, offset: Math.max(0, jobs.length - one.offset), limit: 5 },
      { ...everything, sort: one.sort, offset: jobsInBlock - one.offset, limit: 20 },
    ])) {
      expect(await store.jobs(each)).toMatchObject(pageOf(jobs, each));
    }
    expect(await store.totals()).toMatchObject(totalsOf(jobs));
    const pending = jobs.filter((job) => job.timeFinished === null);
    expect(await store.pending(0, 99)).toMatchObject(pending.map(({ id, attempt }) => ({ id, attempt })));
    await store.close();
  });
  await fc.assert(property, { seed: 4, numRuns: 10, endOnFailure: true });
});

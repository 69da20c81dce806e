import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MemoryBacklog } from '../../src/jobs/dispatch/memory-backlog.ts';
import { Routing } from '../../src/jobs/dispatch/routing.ts';
import { queuesSpec } from '../../src/jobs/spec.ts';

const priorities = { low: 1, Default: 5, peer: 5, high: 10 };
const names = Object.keys(priorities);
const routing = new Routing(
  {},
  queuesSpec.parse(Object.fromEntries(names.map((n) => [n, { priority: priorities[n] }]))),
);
const room = { shared: true, alone: true };
const task = (id, job) => ({ job: { id, queue: 'Default', attempt: 0, strikes: 0, timeQueued: id, ...job } });

const action = fc.oneof(
  fc.record({
    add: fc.record({
      queue: fc.constantFrom(...names),
      locks: fc.subarray(['a', 'b', 'c']),
      strikes: fc.nat(1),
    }),
  }),
  fc.record({ take: fc.subarray(names, { minLength: 1 }), alone: fc.boolean() }),
  fc.record({ other: fc.constantFrom('release', 'requeue', 'remove', 'route'), pick: fc.nat() }),
);

test('the next job is always the one that a search of all jobs would choose', () => {
  fc.assert(
    fc.property(fc.array(action, { maxLength: 200, size: 'max' }), (actions) => {
      const backlog = new MemoryBacklog(routing);
      const waiting = [];
      const running = [];
      const add = (one) => waiting.push(one) && backlog.add(one);
      for (const [index, { add: job, take, alone, other, pick }] of actions.entries()) {
        if (job) add(task(index + 1, job));
        else if (take) {
          const held = running.flatMap(({ job }) => job.locks);
          const [best] = waiting
            .filter(({ job }) => take.includes(job.queue) && (alone || !job.strikes))
            .filter(({ job }) => !job.locks.some((lock) => held.includes(lock)))
            .sort((a, b) => priorities[b.job.queue] - priorities[a.job.queue] || a.job.id - b.job.id);
          expect(backlog.take(take, { shared: true, alone })).toBe(best);
          if (best) running.push(...waiting.splice(waiting.indexOf(best), 1));
        } else if (other === 'route') backlog.route(routing);
        else if (other === 'remove') {
          for (const one of waiting.splice(pick % waiting.length, 1)) backlog.remove(one.job.id);
        } else {
          for (const one of running.splice(pick % running.length, 1)) {
            backlog.release(one);
            if (other === 'requeue') add(one);
          }
        }
      }
      expect(names.reduce((sum, name) => sum + backlog.depth(name).queued, 0)).toBe(waiting.length);
    }),
    { numRuns: 300 },
  );
});

test('a long line for one lock drains in order', () => {
  const backlog = new MemoryBacklog(routing);
  for (let id = 1; id <= 50_000; id++) backlog.add(task(id, { locks: ['a'] }));
  let last = 0;
  for (let next = backlog.take(names, room); next?.job.id === last + 1; next = backlog.take(names, room)) {
    if (!backlog.take(names, room)) last++;
    backlog.release(next);
  }
  expect(last).toBe(50_000);
});

test('a job still expires after thousands have passed it', () => {
  const backlog = new MemoryBacklog(routing);
  backlog.add(task(1, { queue: 'low', startBy: 100 }));
  for (let id = 2; id < 5000; id++) {
    backlog.add(task(id, { queue: 'high', endBy: 200 }));
    backlog.take(names, room);
  }
  expect(backlog.depth('low')).toEqual({ queued: 1, oldest: 1 });
  expect(backlog.takeExpired(99)).toBeUndefined();
  expect(backlog.takeExpired(100).job.id).toBe(1);
});

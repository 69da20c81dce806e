import { expect, onTestFinished, test } from 'vitest';
import { Dispatcher } from '../../src/jobs/dispatcher.ts';
import { jobResult } from '../../src/management/operations/jobs.ts';
import { makeProject, serve } from '../harness.ts';
import { add, ending, opened } from '../store/fixtures.ts';

test('a start that failed can be tried again', async () => {
  const store = await opened();
  const id = await add(store);
  const faults = [new Error('not now')];
  const pending = (after, limit) => (faults.length > 0 ? Promise.reject(faults.pop()) : store.pending(after, limit));
  const jobs = new Dispatcher({ store: { ...store, pending }, log: { write() {} }, onEnd: () => undefined });
  onTestFinished(() => jobs.stop(0));
  await expect(jobs.start()).rejects.toThrow('not now');
  await jobs.start();
  expect(await jobs.cancel(id)).toBe(true);
});

test('a long poll waits for a job that the dispatcher has not read from the store yet', async () => {
  const store = await opened();
  const id = await add(store);
  const answers = [() => store.commit({ end: ending(id) }), () => undefined];
  const runtime = { work: { jobs: { ended: () => answers.pop()() } } };
  const job = await jobResult({ user: { name: 'olga', roles: ['operator'] }, store, runtime }, id, true);
  expect(job.status).toBe('success');
});

test('an async job that ended without a result answers 500, and not 202 for ever', async () => {
  const project = makeProject({ 'flow.config.yaml': 'engines: { one: {} }' });
  const store = await opened(project.path('.flow'));
  const ticket = { id: 'a'.repeat(32), owner: null, keep: 600_000 };
  const id = await add(store, { ticket });
  await store.commit({ end: ending(id, { status: 'failure', timeFinished: Date.now() }) });
  await store.close();
  const server = await serve(project);
  expect((await server.request(`/api/result/${ticket.id}`)).status).toBe(500);
});

test('the command reads the store when the note of a killed server names a process that is alive', async () => {
  const project = makeProject({ 'flow.config.yaml': 'engines: { one: {} }' });
  const { server, url } = await serve(project);
  await server.stop(0);
  await add(await opened(project.path('.flow')));
  project.write({ '.flow/server.json': JSON.stringify({ url, secret: 'stale', pid: process.pid }) });
  expect(project.cli(['jobs'])).toMatchObject({ status: 0, stdout: expect.stringContaining('shop/price') });
});

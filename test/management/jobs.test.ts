import { expect, test } from 'vitest';
import { serve } from '../harness.ts';
import { as, files, manageable, variables } from './project.ts';

test('a submitted job runs, and its detail has typed parameters, the revision and the records of each step', async () => {
  const { v4 } = await manageable();
  const json = {
    repository: 'shop',
    workspace: 'greet.fmw',
    publishedParameters: { name: 'Ana', times: '3' },
    queue: '',
    maxJobRuntime: -1,
    directives: {},
    successTopics: null,
  };
  const submitted = await v4('POST /jobs', { json, role: 'operator' });
  expect(submitted).toMatchObject({ status: 202, json: { id: 1 } });
  expect((await v4('/jobs/1/result?longPoll=True')).json).toMatchObject({ status: 'success', featureOutputCount: 3 });
  const job = (await v4('/jobs/1')).json;
  expect(job).toMatchObject({
    workspace: 'greet',
    engineName: 'main',
    runtimeUsername: 'olga',
    sourceType: 'fmeflow',
    publishedParameters: { name: 'Ana', times: 3 },
    revision: (await v4('/revision')).json.id,
  });
  expect(job.steps[0]).toMatchObject({ step: 'clone', received: 1, ports: { main: 3 } });
  expect([job.elapsedTime, job.cpuTime, job.peakMemoryUsage].every(Number.isInteger)).toBe(true);
});

test('a bad submission is refused with its field, and queues nothing', async () => {
  const { v4 } = await manageable();
  const cases = [
    [{ workspace: 'gret' }, 404, 'workspace', 'did you mean "shop/greet"'],
    [{ repository: 'shap' }, 404, 'repository', 'did you mean "shop"'],
    [{ workspace: undefined }, 400, 'workspace', 'is required'],
    [{ queue: 'parkd' }, 400, 'queue', 'did you mean "parked"'],
    [{ maxJobRuntime: 'long' }, 400, 'maxJobRuntime', 'must be a number'],
    [{ publishedParameters: [] }, 400, 'publishedParameters', 'must be an object'],
    [{ publishedParameters: {} }, 400, 'publishedParameters.name', 'is required'],
    [{ publishedParameters: { name: 'a', time: 1 } }, 400, 'publishedParameters.time', 'did you mean "times"'],
    [{ publishedParameters: { name: 'a', times: 0 } }, 400, 'publishedParameters.times', 'must be at least 1'],
  ];
  for (const [change, status, field, message] of cases) {
    const json = { repository: 'shop', workspace: 'greet', publishedParameters: { name: 'Ana' }, ...change };
    const reply = await v4('POST /jobs', { json });
    expect([reply.status, reply.json.details]).toEqual([status, { [field]: expect.stringContaining(message) }]);
  }
  expect((await v4('POST /jobs', { body: '{', headers: { 'content-type': 'application/json' } })).status).toBe(400);
  expect((await v4('/jobs')).json.totalCount).toBe(0);
});

test('jobs are listed newest first, with filters, an order and pages', async () => {
  const { v4, run, park } = await manageable();
  await run('greet', { name: 'Ana' });
  await run('refuse', { name: 'Bo' });
  await park();
  const ids = async (query) => (await v4(`/jobs?${query}`)).json.items.map(({ id }) => id);
  expect(await ids('')).toEqual([3, 2, 1]);
  expect(await ids('status=success&status=queued')).toEqual([3, 1]);
  expect(await ids('repository=shop&workspace=refuse.fmw')).toEqual([2]);
  expect(await ids('sort=timeFinished_asc&engineName=main')).toEqual([1, 2]);
  expect((await v4('/jobs?limit=1&offset=1')).json).toMatchObject({
    items: [{ id: 2 }],
    totalCount: 3,
    limit: 1,
    offset: 1,
  });
  expect((await v4('/jobs?limit=5000')).json.limit).toBe(1000);
  expect((await v4('/jobs?queue=parked')).json.items[0]).toMatchObject({ timeStarted: null, elapsedTime: 0 });
  for (const query of ['status=done', 'limit=many', 'sort=size', 'runtimeUserID=7']) {
    expect(Object.keys((await v4(`/jobs?${query}`)).json.details)).toEqual([query.split('=')[0]]);
  }
});

test('cancelling ends a job and whoever follows it, and is refused for an ended or unknown one', async () => {
  const { v4, park } = await manageable();
  const { id } = await park();
  expect((await v4(`/jobs/${id}/log`)).json).toMatchObject({ status: 'queued', complete: false });
  const [result, log] = [v4(`/jobs/${id}/result?longPoll=true`), v4(`/jobs/${id}/log?longPoll=true`)];
  expect((await v4(`POST /jobs/${id}/cancel`, { role: 'operator' })).status).toBe(204);
  expect([(await result).json.status, (await log).json.status]).toEqual(['cancelled', 'cancelled']);
  expect((await v4(`POST /jobs/${id}/cancel`)).status).toBe(422);
  expect((await v4('POST /jobs/99/cancel')).status).toBe(422);
  expect((await v4('/jobs/99')).status).toBe(404);
});

test("a job's log comes in pages, and the last says so", async () => {
  const { v4, run } = await manageable();
  await run('greet', { name: 'Ana', times: 5 });
  const whole = (await v4('/jobs/1/log')).json;
  expect(whole.items.filter(({ message }) => message.includes('Hello Ana'))).toHaveLength(5);
  expect(whole).toMatchObject({ complete: true, totalCount: whole.items.length });
  const page = (await v4('/jobs/1/log?offset=1&limit=2')).json;
  expect(page).toMatchObject({ items: whole.items.slice(1, 3), complete: false, totalCount: whole.totalCount });
});

test('V3 submits, lists and cancels the same jobs in its own shapes', async () => {
  const { v3, park } = await manageable();
  const json = { publishedParameters: [{ name: 'name', value: 'Ana' }], TMDirectives: { rtc: false } };
  const done = await v3('POST /transformations/transact/shop/greet.fmw', { json });
  expect(done.json).toMatchObject({ id: 1, status: 'SUCCESS', numFeaturesOutput: 2 });
  const failed = await v3('POST /transformations/transact/shop/refuse', { json });
  expect(failed).toMatchObject({ status: 422, json: { status: 'FME_FAILURE' } });
  expect((await v3('POST /transformations/submit/shop/absent')).status).toBe(404);
  expect((await v3('/transformations/jobs/id/1')).json.request.publishedParameters).toEqual([
    { name: 'name', value: 'Ana' },
    { name: 'times', value: '2' },
  ]);
  expect((await v3('/transformations/jobs/id/1/log')).text).toContain('Hello Ana');
  await park();
  expect((await v3('/transformations/jobs/active')).json.items).toMatchObject([{ id: 3, status: 'QUEUED' }]);
  expect((await v3('DELETE /transformations/jobs/queued/3')).status).toBe(204);
  const { items } = (await v3('/transformations/jobs/completed?limit=-1&offset=-1')).json;
  expect(items.map(({ status }) => status)).toEqual(['ABORTED', 'FME_FAILURE', 'SUCCESS']);
});

test('a store that is away gives 503 with Retry-After, and metrics go on', async () => {
  const config = `${files['flow.config.yaml']}  store: blocked/store\n`;
  const { request } = await serve({ ...files, 'flow.config.yaml': config, blocked: 'a file' }, { variables });
  const json = { repository: 'shop', workspace: 'greet', publishedParameters: { name: 'Ana' } };
  const headers = as('admin');
  for (const reply of [
    await request('/fmeapiv4/jobs', { headers }),
    await request('POST /fmeapiv4/jobs', { headers, json }),
  ]) {
    expect(reply).toMatchObject({ status: 503, headers: { 'retry-after': '1' }, json: { details: {} } });
  }
  expect((await request('/metrics', { headers })).status).toBe(200);
});

import { expect, test } from 'vitest';
import { asAdmin, runWorkspace, serve } from '../harness.ts';
import { copyExample } from './example.ts';

/** The bars of each chart on the page, as `[name, value]`. */
function chartsOf(page) {
  return page
    .split('<figure>')
    .slice(1)
    .map((figure) => [...figure.matchAll(/<title>(.+?): (.+?)<\/title>/g)].map(([, name, value]) => [name, +value]));
}

function highestMeans(jobs, figureOf, count) {
  const nameOf = (job) => `${job.repository}/${job.workspace}`;
  return [...new Set(jobs.map(nameOf))]
    .map((name) => {
      const figures = jobs.filter((job) => nameOf(job) === name).map(figureOf);
      return [name, figures.reduce((sum, figure) => sum + figure) / figures.length];
    })
    .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))
    .slice(0, count)
    .map(([name, mean]) => [name, expect.closeTo(mean, 6)]);
}

test('the job history is paged through by its OpenAPI document, and reported', async () => {
  const server = await serve(copyExample());
  const manage = (line, json?) => server.request(line.replace(' /', ' /fmeapiv4/'), { json, headers: asAdmin });
  const names = ['catalogue', 'listItems', 'stockValue', 'priceInvoice'];
  for (let round = 0; round < 50; round++) {
    await Promise.all(
      Array.from({ length: 50 }, (_, index) =>
        manage('POST /jobs', { repository: 'shop', workspace: names[index % 4] }),
      ),
    );
  }
  await expect.poll(async () => (await manage('GET /jobs?status=queued&status=running')).json.totalCount).toBe(0);

  const paged = await manage('POST /jobs/sync', { repository: 'reports', workspace: 'endedJobs' });
  expect(paged.json).toMatchObject({ status: 'success', featureOutputCount: 2500 });

  const figures = [(job) => job.cpuTime, (job) => job.cpuPercent, (job) => job.peakMemoryUsage / 2 ** 20];
  for (const publishedParameters of [{}, { SamplingRate: 2 }]) {
    const count = publishedParameters.SamplingRate ?? 10;
    const pages = [0, 1000, 2000].map((offset) =>
      manage(`GET /jobs?status=success&status=failure&limit=1000&offset=${offset}`),
    );
    const jobs = (await Promise.all(pages)).flatMap(({ json }) => json.items);
    const job = await manage('POST /jobs/sync', {
      repository: 'reports',
      workspace: 'jobHistory',
      publishedParameters,
    });
    expect(job.json).toMatchObject({ status: 'success' });

    const page = server.read('data/reports/job-history.html');
    expect(page).toMatch(new RegExp(`<h2>Top ${count} workspaces, \\d+ \\w{3} \\d{4} to \\d+ \\w{3} \\d{4}</h2>`));
    expect(page).toContain(`Jobs that ended: ${jobs.length.toLocaleString('en-US')}.`);
    expect(chartsOf(page)).toEqual(figures.map((figureOf) => highestMeans(jobs, figureOf, count)));
  }
});

test('the report counts only the last 7 days, and says so when no job ended in them', async () => {
  const ended = (days, cpuTime) => ({
    repository: 'shop',
    workspace: 'catalogue',
    timeFinished: new Date(Date.now() - days * 86_400_000).toISOString(),
    cpuTime,
    cpuPercent: 50,
    peakMemoryUsage: 2 ** 20,
  });
  async function pageFor(jobs) {
    const files = { 'workspaces/reports/endedJobs.yaml': JSON.stringify({ steps: [{ create: jobs }] }) };
    const { project } = await runWorkspace(copyExample().read('workspaces/reports/jobHistory.yaml'), { files });
    return project.read('data/reports/job-history.html');
  }
  expect(chartsOf(await pageFor([ended(1, 10), ended(6.9, 20), ended(7.1, 900)]))[0]).toEqual([['shop/catalogue', 15]]);
  expect(await pageFor([ended(8, 10)])).toMatch(/Jobs that ended: 0\..*No records/s);
});

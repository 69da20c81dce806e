import { printable } from '../server/log.ts';
import { unknown } from '../source/suggest.ts';
import { type JobStatus, jobStatuses } from '../store/store.ts';
import { aligned, counted, Failure, print, tell } from './command.ts';
import { type History, type HistoryOptions, PAGE, wholeNumber, withHistory } from './history.ts';

export interface JobsOptions extends HistoryOptions {
  status?: string[];
  workspace?: string;
  queue?: string;
  limit?: string;
}

type Listed = Awaited<ReturnType<History['jobs']>>['items'][number];

export async function jobs(options: JobsOptions): Promise<void> {
  const limit = wholeNumber('--limit', options.limit ?? '20');
  const status = options.status?.flatMap((text) => text.split(',')).map(statusNamed);
  const filters = { status, queue: options.queue, ...workspaceFilter(options.workspace) };
  await withHistory(options, async (history) => {
    // By id, since a job that is queued meanwhile pushes one that was listed onto the next page.
    const found = new Map<number, Listed>();
    let [offset, totalCount] = [0, 0];
    do {
      const page = await history.jobs({ ...filters, offset, limit: Math.min(PAGE, limit - offset) });
      for (const job of page.items) found.set(job.id, job);
      [offset, totalCount] = [offset + PAGE, page.totalCount];
    } while (offset < Math.min(limit, totalCount));

    const items = [...found.values()];
    if (options.json) return print(JSON.stringify({ items, totalCount, limit, offset: 0 }, null, 2));
    if (items.length > 0) print(table(items));
    if (totalCount === 0) tell('No jobs');
    else if (items.length < totalCount) tell(`${items.length} of ${counted(totalCount, 'job')}; --limit lists more`);
  });
}

function statusNamed(name: string): JobStatus {
  const status = jobStatuses.find((known) => known === name);
  if (!status) throw new Failure(unknown('status', name, jobStatuses), { exitCode: 2 });
  return status;
}

function workspaceFilter(name: string | undefined): { repository?: string; workspace?: string } {
  if (name === undefined) return {};
  const [, repository, workspace] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  if (!workspace) throw new Failure('--workspace takes <repository>/<name>', { exitCode: 2 });
  return { repository, workspace };
}

function table(items: readonly Listed[]): string {
  const titles = ['ID', 'STATUS', 'WORKSPACE', 'QUEUE', 'ENGINE', 'USER', 'QUEUED', 'ELAPSED'];
  const rows = items.map((job) =>
    [
      job.id,
      job.status,
      `${job.repository}/${job.workspace}`,
      job.queue,
      job.engineName,
      job.runtimeUsername,
      job.timeQueued?.replace(/\.\d+Z$/, 'Z'),
      job.timeStarted && `${(job.elapsedTime / 1000).toFixed(3)}s`,
    ].map((cell) => printable(String(cell ?? '-'))),
  );
  return aligned([titles, ...rows]).join('\n');
}

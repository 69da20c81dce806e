import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type * as z from 'zod';
import type { LogPage, LogQuery } from '../management/api-log-reader.ts';
import type { jobListShape, jobLogShape } from '../management/rest/job-shapes.ts';
import { localServer } from '../runtime/local-server.ts';
import { isError } from '../source/problem.ts';
import type { JobQuery } from '../store/store.ts';
import { DataError, messageOf } from '../values/data-error.ts';
import { Failure, type Globals } from './command.ts';

export interface HistoryOptions extends Globals {
  url?: string;
}

/** The most that the API gives at once. */
export const PAGE = 1000;

/** What `jobs` and `logs` read, in the shapes of the management API. */
export interface History {
  /** A server answers, so a job that has not ended will go on. */
  isLive: boolean;
  jobs(query: Omit<JobQuery, 'sort'>): Promise<z.output<typeof jobListShape>>;
  jobLog(id: number, page: { offset: number; limit: number }): Promise<z.output<typeof jobLogShape>>;
  log(query: LogQuery): Promise<LogPage>;
  close?(): Promise<void>;
}

/** Reads from the server at `--url`, or else the project's own server, or else its store. */
export async function withHistory(options: HistoryOptions, work: (history: History) => Promise<void>): Promise<void> {
  let history: History | undefined;
  try {
    history = options.url === undefined ? await projectHistory(options) : remoteHistory(options.url);
    await work(history);
  } catch (error) {
    throw error instanceof DataError ? new Failure(error.message) : error;
  } finally {
    await history?.close?.();
  }
}

function remoteHistory(url: string): History {
  if (!/^https?:\/\/[^@]*$/i.test(url) || !URL.canParse(url)) {
    throw new Failure('--url takes an address such as https://flow.example.com', { exitCode: 2 });
  }
  const token = process.env.MILLRACE_ADMIN_TOKEN || process.env.MILLRACE_TOKEN;
  if (!token) throw new Failure('--url needs a token in MILLRACE_TOKEN or MILLRACE_ADMIN_TOKEN', { exitCode: 2 });
  return servedHistory(url.replace(/\/+$/, ''), token);
}

function servedHistory(url: string, token: string): History {
  async function get<Answer>(path: string, query: object): Promise<Answer> {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      [value ?? []].flat().map((item): [string, string] => [name, String(item)]),
    );
    const unreachable = (error: unknown) => {
      throw new Failure(`cannot reach ${url}: ${messageOf((error instanceof Error && error.cause) || error)}`);
    };
    const response = await fetch(`${url}/fmeapiv4${path}?${new URLSearchParams(pairs)}`, {
      headers: { authorization: `Bearer ${token}` },
    }).catch(unreachable);
    const text = await response.text().catch(unreachable);
    const isJson = response.headers.get('content-type') === 'application/json';
    if (response.ok && isJson) return JSON.parse(text);
    const reason = isJson ? JSON.parse(text).message : undefined;
    throw new Failure(reason ?? `${url} answered ${response.status}, and not as Millrace does`);
  }
  return {
    isLive: true,
    jobs: (query) => get('/jobs', query),
    jobLog: (id, page) => get(`/jobs/${id}/log`, { ...page, longPoll: true }),
    log: ({ apis, ...page }) => get('/logs', { api: apis, ...page }),
  };
}

async function projectHistory(options: Globals): Promise<History> {
  const folder = await storeFolder(options);
  const server = localServer(folder);
  if (server) {
    const served = servedHistory(server.url, server.token('operator'));
    // A server that was killed leaves its note, and in a container another process soon has its id.
    if (await served.log({ apis: [], limit: 1 }).catch(() => undefined)) return served;
  }
  if (!existsSync(folder)) throw new Failure(`there is no store at ${folder}; "millrace serve" makes it`);
  return (await import('./stored-history.ts')).storedHistory(folder);
}

/** Only the config has to be sound, so that the history can be read while other files are broken. */
async function storeFolder(options: Globals): Promise<string> {
  const [{ loadProject }, { resolveSettings }] = await Promise.all([
    import('./project.ts'),
    import('../runtime/settings.ts'),
  ]);
  const root = resolve(options.directory);
  const loaded = loadProject(options);
  const { settings, problems } = loaded.config
    ? resolveSettings(loaded.config, root, process.env)
    : { ...loaded, settings: undefined };
  if (settings) return resolve(root, settings.store);
  throw new Failure('the config does not say where the store is; mend it, or use --url', {
    problems: problems.filter(isError),
  });
}

export function wholeNumber(what: string, given: string): number {
  if (!/^\d{1,15}$/.test(given)) throw new Failure(`${what} must be a whole number`, { exitCode: 2 });
  return Number(given);
}

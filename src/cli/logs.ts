import { setTimeout as sleep } from 'node:timers/promises';
import { printable } from '../server/log.ts';
import type { Row } from '../values/value.ts';
import { Failure, print, tell } from './command.ts';
import { type History, type HistoryOptions, PAGE, wholeNumber, withHistory } from './history.ts';

export interface LogsOptions extends HistoryOptions {
  api?: string[];
  follow?: boolean;
}

type Show = (lines: readonly Row[]) => void;

const LATEST = 100;
const POLL = 500;

export async function logs(options: LogsOptions, id?: string): Promise<void> {
  if (id !== undefined && options.api?.length) throw new Failure("give a job's id or --api, not both", { exitCode: 2 });
  const job = id === undefined ? undefined : wholeNumber("a job's id", id);
  const format = options.json ? (line: Row) => JSON.stringify(line) : describe;
  const show: Show = (lines) => {
    if (lines.length > 0) print(lines.map(format).join('\n'));
  };
  await withHistory(options, (history) =>
    job === undefined ? apiLog(history, options, show) : jobLog(history, job, show),
  );
}

async function jobLog(history: History, id: number, show: Show): Promise<void> {
  for (let offset = 0; ; ) {
    const { items, complete, status } = await history.jobLog(id, { offset, limit: PAGE });
    show(items);
    offset += items.length;
    if (complete) return tell(`job ${id} ended: ${status}`);
    if (!history.isLive && items.length === 0) return tell(`job ${id} has not ended, and no server is running it`);
  }
}

async function apiLog(history: History, { api: apis = [], follow }: LogsOptions, show: Show): Promise<void> {
  let page = await history.log({ apis, limit: LATEST });
  show(page.items);
  if (!follow && page.items.length === 0) tell('No lines');
  while (follow) {
    if (page.items.length < PAGE) await sleep(POLL);
    page = await history.log({ apis, limit: PAGE, after: page.next });
    show(page.items);
  }
}

function describe({ time, level, message, api, method, path, status, ms, user }: Row): string {
  const isRequest = message === 'request' && status !== undefined;
  const text = isRequest ? `${status} ${method} ${path} ${ms} ms${user ? ` (${user})` : ''}` : message;
  return printable(`${time} ${String(level).padEnd(5)} ${api ? `${api}: ` : ''}${text}`);
}

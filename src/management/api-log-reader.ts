import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { systemCode } from '../values/data-error.ts';
import { isRow, type Row } from '../values/value.ts';
import { logFile, logFiles } from './api-log.ts';

export interface LogQuery {
  /** Namespaces. With none, every line counts, those of no API too. */
  apis: readonly string[];
  limit: number;
  /** The `next` of an earlier read. Without it, the read gives the latest lines. */
  after?: string | undefined;
}

export interface LogPage {
  /** Oldest first. */
  items: Row[];
  /** A file's number and a byte in it. */
  next: string;
}

export const logPlace = /^(\d{1,15})-(\d{1,15})$/;

const NEWLINE = 0x0a;

export async function readApiLog(folder: string, query: LogQuery): Promise<LogPage> {
  const numbers = await logFiles(folder).catch(ifMissing([]));
  return query.after === undefined ? latest(folder, numbers, query) : following(folder, numbers, query);
}

async function latest(folder: string, numbers: number[], { apis, limit }: LogQuery): Promise<LogPage> {
  const items: Row[] = [];
  let next: string | undefined;
  for (const number of numbers.toReversed()) {
    const bytes = await wholeLines(folder, number, 0);
    next ??= `${number}-${bytes.length}`;
    for (const start of lineStarts(bytes, apis).reverse()) {
      if (items.length === limit) break;
      items.push(...lineAt(bytes, start, apis));
    }
    if (items.length === limit) break;
  }
  return { items: items.reverse(), next: next ?? '0-0' };
}

async function following(folder: string, numbers: number[], { apis, limit, after = '' }: LogQuery): Promise<LogPage> {
  const [, first = 0, offset = 0] = logPlace.exec(after)?.map(Number) ?? [];
  const items: Row[] = [];
  let next = after;
  for (const number of numbers.filter((known) => known >= first)) {
    const skipped = number === first ? offset : 0;
    const bytes = await wholeLines(folder, number, skipped);
    for (const start of lineStarts(bytes, apis)) {
      if (items.length === limit) return { items, next: `${number}-${skipped + start}` };
      items.push(...lineAt(bytes, start, apis));
    }
    next = `${number}-${skipped + bytes.length}`;
  }
  return { items, next };
}

/** Leaves out a line that is still being written. */
async function wholeLines(folder: string, number: number, start: number): Promise<Buffer> {
  const stream = createReadStream(logFile(folder, number), { start, highWaterMark: 2 ** 20 });
  const bytes = await buffer(stream).catch(ifMissing(Buffer.alloc(0)));
  return bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
}

/** Searches the bytes, since parsing every line to find those of a quiet API would stall the server. */
function lineStarts(bytes: Buffer, apis: readonly string[]): number[] {
  const marks = apis.length === 0 ? ['{'] : [...new Set(apis)].map((api) => `"api":${JSON.stringify(api)}`);
  const starts: number[] = [];
  for (const mark of marks.map((text) => Buffer.from(text))) {
    for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, bytes.indexOf(NEWLINE, at))) {
      starts.push(bytes.lastIndexOf(NEWLINE, at) + 1);
    }
  }
  return marks.length > 1 ? [...new Set(starts)].sort((a, b) => a - b) : starts;
}

function lineAt(bytes: Buffer, start: number, apis: readonly string[]): Row[] {
  try {
    const line: unknown = JSON.parse(bytes.toString('utf8', start, bytes.indexOf(NEWLINE, start)));
    return isRow(line) && (apis.length === 0 || apis.some((api) => api === line.api)) ? [line] : [];
  } catch {
    return [];
  }
}

/** Nothing has been logged yet, or the file has just been rotated away. */
function ifMissing<T>(nothing: T): (error: unknown) => T {
  return (error) => {
    if (systemCode(error) === 'ENOENT') return nothing;
    throw error;
  };
}

import { randomBytes } from 'node:crypto';
import type { Entry, Store } from '../store/store.ts';
import { parseJson, STORED_DEPTH, toJson } from '../values/json.ts';
import type { Head, Page } from './journal.ts';
import type { RunStatus } from './trigger.ts';

// Where runs are in the store's entries. Those of a run that is going never expire.

export interface RunRecord extends Head {
  status: RunStatus;
  timeFinished: number | null;
  /** Failures that nothing handled, counted when it ends. */
  unhandled: number;
}

const DAY = 86_400_000;
const TIME_DIGITS = 9;
const OPEN = 'automation runs';
const pagesSpace = (run: string) => `automation run ${run}`;
/** A space is read whole, so each day has its own. */
const daySpace = (automation: string, time: number) => `automation runs ${automation} ${Math.floor(time / DAY)}`;
const timeOf = (run: string) => Number.parseInt(run.slice(0, TIME_DIGITS), 36);

/** Ids sort by time. */
export const newRunId = (time: number) => time.toString(36).padStart(TIME_DIGITS, '0') + randomBytes(6).toString('hex');

export function pageEntry(run: string, number: number, page: Page): Entry {
  return { space: pagesSpace(run), key: String(number), value: toJson(page) };
}

export async function readPages(store: Store, run: string): Promise<[number, Page][]> {
  const stored = [...(await store.entries(pagesSpace(run)))];
  // Only `pageEntry` writes them.
  const pages = stored.map(([key, text]): [number, Page] => [Number(key), parseJson(text, STORED_DEPTH) as Page]);
  return pages.sort(([a], [b]) => a - b);
}

/** Writes a run's pages again, with another expiry or none. */
export async function keepPages(store: Store, run: string, expiresAt?: number): Promise<Entry[]> {
  const space = pagesSpace(run);
  return [...(await store.entries(space))].map(([key, value]) => ({ space, key, value, expiresAt }));
}

export function dropPages(run: string, numbers: readonly number[]): Entry[] {
  return numbers.map((number) => ({ space: pagesSpace(run), key: String(number), value: null }));
}

export const going = (head: Head): RunRecord => ({ ...head, status: 'running', timeFinished: null, unhandled: 0 });

export function recordEntries(record: RunRecord, expiresAt?: number): Entry[] {
  const { id: key, automation, status } = record;
  const value = JSON.stringify(record);
  return [
    { space: OPEN, key, value: status === 'running' ? value : null },
    { space: daySpace(automation, timeOf(key)), key, value, expiresAt },
  ];
}

export async function readOpenRuns(store: Store): Promise<Head[]> {
  return [...(await store.entries(OPEN)).values()].map((text) => JSON.parse(text));
}

export async function readRun(store: Store, automation: string, run: string): Promise<RunRecord | undefined> {
  const text = await store.entry(daySpace(automation, timeOf(run)), run);
  return text === undefined ? undefined : JSON.parse(text);
}

/** Newest first, among those that began after `since`. `before` is a run's id. */
export async function readRuns(
  store: Store,
  automation: string,
  { since, before, limit }: { since: number; before?: string | undefined; limit: number },
): Promise<RunRecord[]> {
  const found: RunRecord[] = [];
  const latest = Math.min(Date.now(), before === undefined ? Infinity : timeOf(before));
  for (let time = latest; time > Math.max(since, 0) - DAY && found.length < limit; time -= DAY) {
    const day = [...(await store.entries(daySpace(automation, time)))].reverse();
    const wanted = day.filter(([id]) => before === undefined || id < before).slice(0, limit - found.length);
    found.push(...wanted.map(([, text]) => JSON.parse(text)));
  }
  return found;
}

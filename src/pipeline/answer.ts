import type { Readable } from 'node:stream';
import type { Format } from '../formats/format.ts';
import type { WriteOptions } from '../formats/options.ts';
import type { Row, Value } from '../values/value.ts';
import type { RunFailure } from './failure.ts';

export type Content =
  | { value: Value }
  | { rows: readonly Row[] }
  /** Batches of a large result. Read it to its end or destroy it. It errors with a `RunFailure` if the run fails. */
  | { batches: Readable };

export interface Head {
  status: number;
  /** Names are in lower case. */
  headers: Readonly<Record<string, string>> | undefined;
  /** Unset, the caller chooses. */
  format: Format | undefined;
  options: WriteOptions;
}

export interface Answer extends Head {
  content: Content | undefined;
}

/** What every run yields. */
export type Outcome = { ok: true; answer: Answer } | { ok: false; failure: RunFailure };

/** A `respond` step's offer to answer its run. */
export interface Bid {
  /** Whether its status is an error; `undefined` if that depends on the records. */
  readonly isError: boolean | undefined;
  hasRecords(): boolean;
  evaluateHead(): Head;
  /** Asked only of the winner. */
  answer(): Answer;
}

export const noContent: Answer = {
  status: 204,
  headers: undefined,
  format: undefined,
  options: {},
  content: undefined,
};

/**
 * Of those that got records, an error wins, then the first in the file. If none got any, the first non-error does;
 * one whose status is computed comes after those, since it has no record to compute it from.
 */
export function chooseAnswer(bids: readonly Bid[]): Answer {
  let first: Bid | undefined;
  for (const bid of bids) {
    if (!bid.hasRecords()) continue;
    if (bids.length === 1 || (bid.isError ?? bid.evaluateHead().status >= 400)) return bid.answer();
    first ??= bid;
  }
  first ??= bids.find((bid) => bid.isError === false) ?? bids.find((bid) => !bid.isError);
  return first?.answer() ?? noContent;
}

/** Frees what an answer holds, when nobody is going to read it. */
export function dropAnswer({ content }: Answer): void {
  if (content && 'batches' in content) content.batches.destroy();
}

/** Whether the bid wins whatever happens next, so that its answer may begin before the run ends. */
export function isUnbeatable(bid: Bid, bids: readonly Bid[]): boolean {
  return bids.every((rival, index) => rival === bid || (rival.isError === false && index > bids.indexOf(bid)));
}

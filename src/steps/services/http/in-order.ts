import type { Output } from '../../../pipeline/step.ts';
import { DataError } from '../../../values/data-error.ts';
import type { Row } from '../../../values/value.ts';
import type { Result } from '../results.ts';

/** Begins the calls of up to `width` records at a time, and takes their results in the order of the records. */
export async function callInOrder(
  rows: readonly Row[],
  width: number,
  call: (row: Row) => AsyncGenerator<Result>,
  take: (results: AsyncIterable<Result>, row: Row) => Promise<void>,
  out: Output,
): Promise<void> {
  const waiting = rows.values();
  const begun: { row: Row; results: AsyncIterable<Result> }[] = [];
  for (;;) {
    while (begun.length < width && !out.satisfied) {
      const { done, value: row } = waiting.next();
      if (done) break;
      begun.push({ row, results: begin(call(row)) });
    }
    const next = begun.shift();
    if (!next) return;
    try {
      await take(next.results, next.row);
    } catch (error) {
      if (!(error instanceof DataError)) throw out.failure(error);
      out.reject(next.row, error);
    }
  }
}

function begin(results: AsyncGenerator<Result>): AsyncIterable<Result> {
  const first = results.next();
  // Its failure is met when its turn comes, or never, if the run ends before that.
  first.catch(() => {});
  return (async function* () {
    try {
      const { done, value } = await first;
      if (done) return;
      yield value;
      yield* results;
    } finally {
      await results.return(undefined);
    }
  })();
}

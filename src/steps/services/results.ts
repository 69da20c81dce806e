import type { ReadBatch } from '../../formats/format.ts';
import { toRecords } from '../../pipeline/render.ts';
import type { Run } from '../../pipeline/run.ts';
import { fieldName } from '../../pipeline/specs.ts';
import type { Output } from '../../pipeline/step.ts';
import type { FieldWriter } from '../../values/fields.ts';
import { copyRow, type Row, type Value } from '../../values/value.ts';

export const intoOption = fieldName.optional().describe('Keeps the record, and puts the results in this field.');

/** What a call gives for one record: batches of records, or else one value, or else nothing at all. */
export type Result = Pick<ReadBatch, 'rows' | 'rejected'> | { value: Value };

/** Records go on in batches of about this many, so that a step below can batch its writes or overlap its calls. */
const GATHERED = 256;

/** Replaces a record with its results as they come, or gathers them into a field. With none, it goes on as it is. */
export function resultSender(into: FieldWriter | undefined, run: Run, out: Output, batchSize = GATHERED) {
  let unsent = 0;
  async function send(rows: readonly Row[]): Promise<void> {
    out.sendAll(rows);
    unsent += rows.length;
    if (unsent >= batchSize) {
      unsent = 0;
      await out.flush();
    }
    await run.deadline.checkpoint();
  }

  async function replace(results: AsyncIterable<Result>, row: Row): Promise<void> {
    let hasResults = false;
    for await (const result of results) {
      hasResults = true;
      if ('rows' in result) for (const bad of result.rejected ?? []) out.reject(bad.row, bad.error);
      await send('rows' in result ? result.rows : toRecords(result.value ?? []));
      if (out.satisfied) return;
    }
    if (!hasResults) await send([row]);
  }

  if (!into) return replace;
  return async (results: AsyncIterable<Result>, row: Row): Promise<void> => {
    const copy = copyRow(row);
    const gathered: Row[] = [];
    for await (const result of results) {
      if ('rows' in result && result.rejected?.[0]) throw result.rejected[0].error;
      if ('rows' in result) for (const found of result.rows) gathered.push(found);
      into(copy, 'rows' in result ? gathered : result.value);
      await run.deadline.checkpoint();
    }
    await send([copy]);
  };
}

import type { Bound } from '../../../connections/sql/database.ts';
import { isPassing } from '../../../connections/waiting.ts';
import type { Output } from '../../../pipeline/step.ts';
import { DataError } from '../../../values/data-error.ts';
import type { Row } from '../../../values/value.ts';

/**
 * Writes many records at a time, to the same effect as one by one. A group that fails is undone and tried again in
 * smaller ones, until the record at fault stands alone. Groups grow again as they succeed.
 */
export function batchedWrites(bind: (row: Row) => Bound, write: (group: Bound[]) => Promise<void>, out: Output) {
  let size = Infinity;
  return async (rows: readonly Row[]): Promise<void> => {
    for (let start = 0; start < rows.length; ) {
      const group = rows.slice(start, start + size);
      try {
        await write(group.map(bind));
        out.sendAll(group);
        size *= 2;
      } catch (error) {
        if (!(error instanceof DataError)) throw error;
        // No one record is to blame for a lost connection, and its commit may have gone through.
        if (group.length > 1 && !isPassing(error)) {
          size = Math.ceil(group.length / 8);
          continue;
        }
        for (const row of group) out.reject(row, error);
      }
      start += group.length;
    }
  };
}

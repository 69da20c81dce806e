import type { ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import { Body } from './body.ts';
import { findLayout, noHeaderAt } from './layout.ts';
import { countFilled, type TableRow } from './row.ts';

/** The header is looked for in this many rows that are not empty, or in fewer that hold this many characters. */
const TOP_ROWS = 100;
const TOP_LENGTH = 2 ** 20;

/**
 * Reads a table as people save it, from rows of text in any format. The records do not depend on how the rows are
 * batched. `commaIsUsual` says that the format has signs of a place where decimals follow a comma.
 */
export async function* readTable(
  batches: AsyncIterable<TableRow[]>,
  options: ReadOptions,
  commaIsUsual: boolean,
): AsyncGenerator<ReadBatch> {
  const firstLine = options.header || 1;
  let top: TableRow[] = [];
  let topLength = 0;
  let filled = 0;
  let body: Body | undefined;

  function* start(): Iterable<ReadBatch> {
    const [first, ...rest] = top.filter((row) => countFilled(row, 1) > 0);
    if (!first) return;
    const layout = findLayout([first, ...rest], options, commaIsUsual);
    body = new Body(layout, options);
    yield* body.push(top.filter(({ line }) => line > layout.headerLine));
    top = [];
  }

  let sawRows = false;
  let afterEmpty = false;
  for await (const rows of batches) {
    let at = 0;
    for (let row = rows[at]; row && !body; row = rows[++at]) {
      const isEmpty = countFilled(row, 1) === 0;
      sawRows ||= !isEmpty;
      // One empty row says as much as a million.
      if (row.line < firstLine || (isEmpty && afterEmpty)) continue;
      afterEmpty = isEmpty;
      top.push(row);
      topLength += row.cells.reduce((sum, cell) => sum + cell.length + 1, 0);
      if (!isEmpty && (++filled === TOP_ROWS || (filled > 2 && topLength > TOP_LENGTH))) yield* start();
    }
    if (body) yield* body.push(at === 0 ? rows : rows.slice(at));
  }
  if (!body) yield* start();
  if (body) yield* body.end();
  else if (sawRows) throw noHeaderAt(firstLine);
}

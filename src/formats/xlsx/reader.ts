import { DataError, invalid } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import { ByteReader } from '../bytes.ts';
import type { Format, ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import { readTable } from '../table/table.ts';
import { scanXml } from '../xml/scan.ts';
import { inArchive } from '../zip.ts';
import { CellReader, emptyRow, type SheetRow, widen } from './cells.ts';
import { definedTable } from './defined-table.ts';
import { openSheet, type Sheet } from './workbook.ts';

/** The table's width is told from this many rows, since the size that a sheet declares is often wrong. */
const TOP_ROWS = 200;
/** Rows are passed on in groups of about this many cells, however few bytes they took. */
const GROUP_CELLS = 65_536;
/** How both an `.xls` file and an encrypted workbook start. */
const compoundFile = 'd0cf11e0';

export const readXlsx: Format['read'] = async function* (bytes, options, limits) {
  const source = new ByteReader(bytes);
  try {
    if ((await source.peek(4)).toString('hex', 0, 4) === compoundFile) {
      throw invalid('this is an old .xls workbook, or one with a password; save it as a plain .xlsx');
    }
    yield* inArchive(source.rest(), 'XLSX', limits, async function* (archive) {
      yield* readSheet(await openSheet(archive, options.sheet, limits), options, limits);
    });
  } finally {
    await source.close();
  }
};

async function* readSheet(sheet: Sheet, options: ReadOptions, limits: Limits): AsyncGenerator<ReadBatch> {
  const reader = new CellReader(sheet);
  const pieces = scanXml(sheet.bytes, reader, limits);
  try {
    const top = () => reader.rows.filter(({ line }) => line >= (options.header || 1));
    while (top().length < TOP_ROWS && !(await pieces.next()).done) {
      // The last row above the header shows that the sheet is not empty.
      reader.rows.splice(0, reader.rows.length - top().length - 1);
    }
    const first = top().slice(0, TOP_ROWS);
    const width = Math.max(0, ...first.map(({ cells }) => cells.length));
    const table = definedTable(sheet.tables, first);

    // The table's rules expect what a spreadsheet puts in CSV: rows of one width, and empty ones among them.
    async function* rows(): AsyncGenerator<SheetRow[]> {
      let line = 0;
      do {
        let group: SheetRow[] = [];
        for (const row of reader.rows.splice(0)) {
          if (options.footer !== 'keep' && table?.isAside(row)) continue;
          if (row.line > line + 1) group.push(emptyRow(row.line - 1));
          line = row.line;
          if (group.push(widen(row, width)) * width < GROUP_CELLS) continue;
          yield group;
          group = [];
        }
        yield group;
      } while (!(await pieces.next()).done);
    }
    yield* readTable(rows(), { ...options, header: options.header ?? table?.headerLine }, false);
  } catch (error) {
    if (!(error instanceof DataError) || options.sheet !== undefined || !sheet.isOneOfSeveral) throw error;
    throw invalid(`${error.message} (in the sheet "${sheet.name}"; \`sheet\` picks another)`);
  } finally {
    await pieces.return(undefined);
  }
}

import type { Limits } from '../../values/limits.ts';
import type { ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import type { TableRow } from '../table/row.ts';
import { readTable } from '../table/table.ts';
import { readText } from '../text.ts';
import { findDialect } from './dialect.ts';
import { readHead } from './head.ts';
import { Splitter } from './splitter.ts';

export async function* readDelimited(
  bytes: AsyncIterable<Uint8Array>,
  options: ReadOptions,
  limits: Limits,
  usualDelimiter: string,
): AsyncGenerator<ReadBatch> {
  const pieces = readText(bytes, options.encoding);
  try {
    const head = await readHead(pieces, options.header || 1);
    const dialect = findDialect(head, options, usualDelimiter);
    const splitter = new Splitter(dialect, limits.record, head.firstLine);
    splitter.push(head.text + head.rest);
    // Spreadsheets turn to semicolons where the comma is taken for decimals.
    yield* readTable(rowsOf(splitter, pieces), options, dialect.delimiter === ';');
  } finally {
    await pieces.return();
  }
}

async function* rowsOf(splitter: Splitter, pieces: AsyncIterable<string>): AsyncGenerator<TableRow[]> {
  function* taken() {
    for (let rows = splitter.take(); rows.length > 0; rows = splitter.take()) yield rows;
  }
  yield* taken();
  for await (const piece of pieces) {
    splitter.push(piece);
    yield* taken();
  }
  splitter.end();
  yield* taken();
}

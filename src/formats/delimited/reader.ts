import type { Limits } from '../../values/limits.ts';
import { Batcher } from '../batch.ts';
import type { ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import { readText } from '../text.ts';
import { Splitter } from './splitter.ts';

export async function* readDelimited(
  bytes: AsyncIterable<Uint8Array>,
  options: ReadOptions,
  limits: Limits,
  usualDelimiter: string,
): AsyncGenerator<ReadBatch> {
  const splitter = new Splitter({ delimiter: options.delimiter ?? usualDelimiter, spaced: false }, limits.record);
  const batcher = new Batcher(options.rowNumber);
  let names: string[] | undefined;
  function* drain() {
    for (let rows = splitter.take(); rows.length > 0; rows = splitter.take()) {
      for (const { cells, line } of rows) {
        if (names) batcher.add(Object.fromEntries(names.map((name, i) => [name, cells[i] ?? ''])), line);
        else names = cells;
      }
      yield batcher.take();
    }
  }
  for await (const piece of readText(bytes, options.encoding)) {
    splitter.push(piece);
    yield* drain();
  }
  splitter.end();
  yield* drain();
}

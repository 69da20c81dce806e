import { messageOf } from '../values/data-error.ts';
import { parseJson, toJson } from '../values/json.ts';
import type { Limits } from '../values/limits.ts';
import { Batcher } from './batch.ts';
import type { Format, ReadBatch } from './format.ts';
import { type ReadOptions, typingOptions } from './options.ts';
import { toRecord, withColumns } from './records.ts';
import { readText, recordTooLong } from './text.ts';
import { typeFields } from './typed-fields.ts';

export const ndjson: Format = {
  name: 'ndjson',
  summary: 'One JSON record on each line.',
  extensions: ['.ndjson', '.jsonl'],
  mediaTypes: ['application/x-ndjson', 'application/ndjson', 'application/jsonl', 'application/x-jsonlines'],
  takes: { read: ['encoding', 'rowNumber', ...typingOptions], write: ['columns'] },

  read: (bytes, options, limits) => typeFields(readLines(bytes, options, limits), options),

  writer: ({ columns }) => ({
    write: (rows) => rows.map((row) => `${toJson(columns ? withColumns(row, columns) : row)}\n`).join(''),
    end: () => '',
  }),
};

async function* readLines(
  bytes: AsyncIterable<Uint8Array>,
  { encoding, rowNumber }: ReadOptions,
  limits: Limits,
): AsyncGenerator<ReadBatch> {
  const batcher = new Batcher(rowNumber);
  let line = 0;
  const add = (text: string) => {
    line++;
    if (text.length > limits.record) throw recordTooLong(line, limits.record);
    if (text.trim() === '') return;
    try {
      batcher.add(toRecord(parseJson(text, limits.nesting, line)), line);
    } catch (error) {
      const message = messageOf(error);
      batcher.reject({ text }, message.includes(`at line ${line},`) ? message : `line ${line}: ${message}`);
    }
  };

  let unfinished = '';
  for await (const piece of readText(bytes, encoding)) {
    const lines = piece.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const text of lines) {
      add(text);
      if (batcher.full) yield batcher.take();
    }
    if (batcher.size > 0) yield batcher.take();
    if (unfinished.length > limits.record) throw recordTooLong(line + 1, limits.record);
  }
  add(unfinished);
  if (batcher.size > 0) yield batcher.take();
}

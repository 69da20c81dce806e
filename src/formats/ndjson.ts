import { messageOf } from '../values/data-error.ts';
import { parseJson, toJson } from '../values/json.ts';
import { Batcher } from './batch.ts';
import type { Format } from './format.ts';
import { toRecord, withColumns } from './records.ts';
import { readText, recordTooLong } from './text.ts';

export const ndjson: Format = {
  name: 'ndjson',
  summary: 'One JSON record on each line.',
  extensions: ['.ndjson', '.jsonl'],
  mediaTypes: ['application/x-ndjson', 'application/ndjson', 'application/jsonl', 'application/x-jsonlines'],
  takes: { read: ['encoding', 'rowNumber'], write: ['columns'] },

  async *read(bytes, { encoding, rowNumber }, limits) {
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
  },

  writer: ({ columns }) => ({
    write: (rows) => rows.map((row) => `${toJson(columns ? withColumns(row, columns) : row)}\n`).join(''),
    end: () => '',
  }),
};

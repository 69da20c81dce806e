import * as z from 'zod';
import type { ReadBatch } from '../formats/format.ts';
import { readOptions } from '../formats/options.ts';
import { readRecords } from '../pipeline/records.ts';
import { shortFor } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';
import { compileFilePath, formatOption } from './file-path.ts';

const path = z.string().min(1).describe('The file, as `<folder>/<path>`.');

export const read = defineStep({
  name: 'read',
  summary: "Replaces each record with a file's records. A bad row is rejected, with its line.",
  options: z.union([path, z.strictObject({ path, format: formatOption, ...readOptions })]),
  example: {
    files: { 'resources/items.csv': 'code,price\n007,4.50\n' },
    steps: `
- read:
    path: resources/items.csv
    columns: { price: number }`,
    output: [{ code: '007', price: 4.5 }],
  },
  link(written, linker) {
    const options = typeof written === 'string' ? {} : written;
    const file = compileFilePath(shortFor(linker.at, 'path'), linker, 'read');
    return {
      gives: () => 'tree',
      start(run, out) {
        let current: ReadBatch | undefined;
        return {
          async each(row) {
            if (out.satisfied) return;
            for await (current of readRecords(run.services, file.evaluate(run.scope, row), options, run.deadline)) {
              for (const bad of current.rejected ?? []) out.reject(bad.row, bad.error);
              out.sendAll(current.rows);
              await out.flush();
              if (out.satisfied) return;
              await run.deadline.checkpoint();
            }
          },
          locate(row) {
            const index = current?.rows.indexOf(row) ?? -1;
            return index < 0 ? undefined : current?.place(index);
          },
        };
      },
    };
  },
});

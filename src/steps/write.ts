import * as z from 'zod';
import type { Writer } from '../formats/format.ts';
import { writeOptions } from '../formats/options.ts';
import { type Draft, splitPath } from '../pipeline/files.ts';
import { formatOfFile } from '../pipeline/records.ts';
import { shortFor, uses } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';
import { compileFilePath, formatOption } from './file-path.ts';

const path = z
  .string()
  .min(1)
  .describe('The file, as `<folder>/<path>`. If it uses `row`, each record picks its file.');

export const write = defineStep({
  name: 'write',
  summary: 'Writes the records to a file, and passes them on. The file appears whole when the run succeeds.',
  options: z.union([path, z.strictObject({ path, format: formatOption, ...writeOptions })]),
  example: {
    input: [{ code: 'A1', price: 4 }],
    steps: `
- write: data/items.csv`,
    output: [{ code: 'A1', price: 4 }],
  },
  link(written, linker) {
    const { format, ...options } = typeof written === 'string' ? { format: undefined } : written;
    const file = compileFilePath(shortFor(linker.at, 'path'), linker, 'write');
    const byRecord = uses(file, 'row');
    return {
      effects: true,
      start(run, out) {
        const files = new Map<string, { draft: Draft; writer: Writer }>();
        const pathOf = (row: Row | null) => {
          const { folder, names } = splitPath(file.evaluate(run.scope, row));
          return [folder, ...names].join('/');
        };
        const only = byRecord ? undefined : pathOf(null);

        async function append(name: string, rows: readonly Row[]): Promise<void> {
          let target = files.get(name);
          if (!target) {
            const writer = formatOfFile(name, format).writer(options);
            target = { writer, draft: await run.services.files.draft(name) };
            run.stage(name, target.draft);
            files.set(name, target);
          }
          await target.draft.write(target.writer.write(rows));
        }

        function group(rows: readonly Row[]): Map<string, Row[]> {
          const groups = new Map<string, Row[]>();
          for (const row of rows) {
            try {
              const name = pathOf(row);
              if (!groups.get(name)?.push(row)) groups.set(name, [row]);
              out.send(row);
            } catch (error) {
              if (!(error instanceof DataError)) throw error;
              out.reject(row, error);
            }
          }
          return groups;
        }

        return {
          async batch(rows) {
            if (only !== undefined) out.sendAll(rows);
            for (const [name, part] of only === undefined ? group(rows) : [[only, rows] as const])
              await append(name, part);
          },
          async end() {
            if (only !== undefined) await append(only, []);
            for (const { draft, writer } of files.values()) {
              await draft.write(writer.end());
              await draft.close();
              await run.deadline.checkpoint();
            }
          },
        };
      },
    };
  },
});

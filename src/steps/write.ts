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

interface Target {
  draft: Draft;
  writer: Writer;
}

const append = ({ draft, writer }: Target, rows: readonly Row[]) => draft.write(writer.write(rows));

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
        const files = new Map<string, Target>();
        const pathOf = (row: Row | null) => {
          const { folder, names } = splitPath(file.evaluate(run.scope, row));
          return [folder, ...names].join('/');
        };
        const only = byRecord ? undefined : pathOf(null);

        async function begin(name: string): Promise<Target> {
          const writer = formatOfFile(name, format).writer(options);
          const target = { writer, draft: await run.services.files.draft(name, run.deadline) };
          run.stage(name, target.draft);
          files.set(name, target);
          return target;
        }

        /** A record whose file cannot be begun is rejected. */
        async function group(rows: readonly Row[]): Promise<Map<Target, Row[]>> {
          const groups = new Map<Target, Row[]>();
          for (const row of rows) {
            try {
              const name = pathOf(row);
              const target = files.get(name) ?? (await begin(name));
              if (!groups.get(target)?.push(row)) groups.set(target, [row]);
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
            if (only === undefined) {
              for (const [target, part] of await group(rows)) await append(target, part);
            } else {
              out.sendAll(rows);
              await append(files.get(only) ?? (await begin(only)), rows);
            }
          },
          async end() {
            if (only !== undefined && files.size === 0) await append(await begin(only), []);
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

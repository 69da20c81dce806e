import * as z from 'zod';
import { readOptions } from '../../formats/options.ts';
import { andThen, type Flow, type Maybe } from '../../pipeline/flow.ts';
import { formatOfFile } from '../../pipeline/records.ts';
import type { Run } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { uses } from '../../pipeline/specs.ts';
import type { Linker, Output } from '../../pipeline/step.ts';
import type { Cursor } from '../../source/cursor.ts';
import type { Row } from '../../values/value.ts';
import { compileFilePath, formatOption } from '../file-path.ts';
import { fileIndexes } from '../join-index.ts';

/** The options of a step that looks in a second set of records. */
export const otherSideOptions = {
  file: z.string().min(1).optional().describe('The file to look in. It is indexed once, and again when it changes.'),
  with: z.string().min(1).optional().describe('Instead of `file`: the step, or `<id>.<port>`, to look in.'),
};

export const otherFileOptions = { format: formatOption, ...readOptions };

type Options = z.output<z.ZodObject<typeof otherSideOptions & typeof otherFileOptions>>;

interface Index {
  add(rows: readonly Row[]): void;
  /** Called after the last `add`. */
  verify(): void;
}

interface OtherSide<T> {
  /** For `Plan.side`. */
  side: Cursor | undefined;
  /** Whether each record picks its file. */
  byRecord: boolean;
  start(
    run: Run,
    out: Output,
  ): { side(rows: readonly Row[]): void; use(row: Row | null, work: (index: T) => Flow): Flow };
}

/** `columns` are those that a table must have, which lets its reader find them under a title or in another case. */
export function linkOtherSide<T extends Index>(
  options: Options,
  linker: Linker,
  makeIndex: (source: string) => T,
  columns: readonly string[],
): OtherSide<T> | undefined {
  const { at } = linker;
  if ((options.file === undefined) === (options.with === undefined))
    return at.error(`${String(at.path.at(-1))} takes either "file" or "with"`);

  if (options.with !== undefined) {
    return {
      side: at.at('with'),
      byRecord: false,
      start(_, out) {
        const index = makeIndex(`step "${options.with}"`);
        return {
          side: (rows) => index.add(rows),
          use(_row, work) {
            try {
              index.verify();
            } catch (error) {
              throw out.failure(error);
            }
            return work(index);
          },
        };
      },
    };
  }

  const file = compileFilePath(at.at('file'), linker, 'read');
  const byRecord = uses(file, 'row');
  const named = Object.fromEntries(columns.map((name) => [name, 'string' as const]));
  // `fileIndexes` hands back the very index that it was given, with `matches`, which only its type requires.
  const indexOf = fileIndexes(
    (source) => Object.assign(makeIndex(source), { matches: () => [] }),
    (path) =>
      formatOfFile(path, options.format).takes?.read.includes('header')
        ? { ...options, columns: { ...named, ...options.columns } }
        : options,
  ) as unknown as (services: Services, path: string) => Maybe<T>;
  return {
    side: undefined,
    byRecord,
    start({ scope, services }) {
      // A run keeps each index that it has used, and so sees one version of a file.
      const byPath = new Map<string, Maybe<T>>();
      let only: string | undefined;
      return {
        side() {},
        use(row, work) {
          const path = only ?? file.evaluate(scope, row);
          if (!byRecord) only = path;
          const known = byPath.get(path);
          if (known && !(known instanceof Promise)) return work(known);
          const loading = known ?? indexOf(services, path);
          byPath.set(path, loading);
          return andThen<T, void>(loading, (index) => {
            byPath.set(path, index);
            return work(index);
          });
        },
      };
    },
  };
}

import * as z from 'zod';
import { type ReadOptions, readOptions } from '../formats/options.ts';
import type { Flow, Maybe } from '../pipeline/flow.ts';
import { formatOfFile } from '../pipeline/records.ts';
import type { Run } from '../pipeline/run.ts';
import { uses } from '../pipeline/specs.ts';
import type { Linker } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';
import type { Row } from '../values/value.ts';
import { fileIndexes, type Index } from './file-indexes.ts';
import { compileFilePath, formatOption } from './file-path.ts';

/** The options of a step that looks in a second set of records. */
export const otherSideOptions = {
  file: z.string().min(1).optional().describe('The file to look in. It is indexed once, and again when it changes.'),
  with: z.string().min(1).optional().describe('Instead of `file`: the step, or `<id>.<port>`, to look in.'),
};

export const otherFileOptions = { format: formatOption, ...readOptions };

type Options = z.output<z.ZodObject<typeof otherSideOptions & typeof otherFileOptions>>;

/** The other side in one run. As it is, it serves as the step's `Operator`. */
interface Lookup<T> {
  side?(rows: readonly Row[]): void;
  each(row: Row): Flow;
  /** Takes null where no record picks the file. */
  indexFor(row: Row | null): Maybe<T>;
}

interface OtherSide<T> {
  /** For `Plan.side`. */
  side: Cursor | undefined;
  /** Whether each record picks its file. */
  byRecord: boolean;
  /** `work` gets each record with its index. */
  start(run: Run, work: (row: Row, index: T) => void): Lookup<T>;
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
  return options.with === undefined
    ? fileSide(options, linker, makeIndex, columns)
    : stepSide(at.at('with'), `step "${options.with}"`, makeIndex);
}

function stepSide<T extends Index>(side: Cursor, source: string, makeIndex: (source: string) => T): OtherSide<T> {
  return {
    side,
    byRecord: false,
    start(_, work) {
      const index = makeIndex(source);
      function indexFor(): T {
        index.verify();
        return index;
      }
      return { side: (rows) => index.add(rows), each: (row) => work(row, indexFor()), indexFor };
    },
  };
}

function fileSide<T extends Index>(
  options: Options,
  linker: Linker,
  makeIndex: (source: string) => T,
  columns: readonly string[],
): OtherSide<T> {
  const file = compileFilePath(linker.at.at('file'), linker, 'read');
  const byRecord = uses(file, 'row');
  const named: ReadOptions['columns'] = Object.fromEntries(columns.map((name) => [name, 'string' as const]));
  // As text, the geometry could not carry its system.
  if (options.crs) named.geometry = 'geometry';
  const indexOf = fileIndexes(makeIndex, (path) =>
    formatOfFile(path, options.format).takes?.read.includes('header')
      ? { ...options, columns: { ...named, ...options.columns } }
      : options,
  );
  return {
    side: undefined,
    byRecord,
    start({ scope, services }, work) {
      // A run keeps each index that it has used: it sees one version of a file, and looks at the disk once for it.
      const byPath = byRecord ? new Map<string, Maybe<T>>() : undefined;
      let only: Maybe<T> | undefined;

      function keep<Kept extends Maybe<T>>(path: string, index: Kept): Kept {
        if (byPath) byPath.set(path, index);
        else only = index;
        return index;
      }

      function open(path: string): Maybe<T> {
        const index = indexOf(services, path);
        return keep(path, index instanceof Promise ? index.then((loaded) => keep(path, loaded)) : index);
      }

      function indexFor(row: Row | null): Maybe<T> {
        if (only) return only;
        const path = file.evaluate(scope, row);
        return byPath?.get(path) ?? open(path);
      }

      // Apart from `each`, where a closure over the record would cost every record an allocation.
      const workLater = (row: Row, loading: Promise<T>) => loading.then((index) => work(row, index));

      return {
        indexFor,
        each(row) {
          const index = indexFor(row);
          return index instanceof Promise ? workLater(row, index) : work(row, index);
        },
      };
    },
  };
}

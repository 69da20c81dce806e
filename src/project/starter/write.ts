import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { reasonOf } from '../../values/data-error.ts';
import type { Snapshot } from '../snapshot.ts';
import { Refusal } from './draft.ts';
import type { Write } from './plan.ts';

/** Writes every text beside its file first, so that a full disk changes nothing; then moves them in, in order. */
export function writeAll({ root, files }: Snapshot, writes: readonly Write[]): void {
  const moves = writes.map(({ file, text }, index) => {
    const known = files.get(file);
    const location = known?.location ?? join(root, file);
    // A hidden name, which no scan reads.
    const temporary = join(dirname(location), `.${basename(location)}.${process.pid}.${index}.tmp`);
    return { file, text, known, location, temporary };
  });
  const attempt = (work: (move: (typeof moves)[number]) => void) => {
    for (const move of moves) {
      try {
        work(move);
      } catch (error) {
        for (const { temporary } of moves) if (existsSync(temporary)) rmSync(temporary);
        throw error instanceof Refusal ? error : new Refusal(`cannot write ${move.file}: ${reasonOf(error)}`);
      }
    }
  };
  attempt(({ file, text, known, location, temporary }) => {
    const isAsRead = known ? known.bytes?.equals(readFileSync(location)) : !existsSync(location);
    if (!isAsRead) throw new Refusal(`${file} has changed meanwhile; nothing was written`);
    mkdirSync(dirname(location), { recursive: true });
    writeFileSync(temporary, text, { flush: true });
    if (known) chmodSync(temporary, statSync(location).mode);
  });
  attempt(({ temporary, location }) => renameSync(temporary, location));
}

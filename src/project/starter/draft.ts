import { hash } from 'node:crypto';
import { isError, type Problem } from '../../source/problem.ts';
import { type Edit, SpliceError, splice } from '../../source/splice.ts';
import type { Loaded, Loader } from '../load.ts';
import type { Snapshot } from '../snapshot.ts';

/** Why nothing was written. */
export class Refusal extends Error {
  readonly problems: readonly Problem[];

  constructor(message: string, problems: readonly Problem[] = []) {
    super(message);
    this.problems = problems;
  }
}

/** A project with some files changed in memory only. Each change gives a new draft. */
export class Draft {
  readonly snapshot: Snapshot;
  readonly #loader: Loader;
  #loaded: Loaded | undefined;

  constructor(snapshot: Snapshot, loader: Loader) {
    this.snapshot = snapshot;
    this.#loader = loader;
  }

  get loaded(): Loaded {
    this.#loaded ??= this.#loader.load(this.snapshot);
    return this.#loaded;
  }

  get errors(): Problem[] {
    return this.loaded.problems.filter(isError);
  }

  /** Its errors that `earlier` does not have, wherever their lines have moved. */
  errorsSince(earlier: Draft): Problem[] {
    const identify = ({ file, message }: Problem) => `${file}\n${message}`;
    const known = new Set(earlier.errors.map(identify));
    return this.errors.filter((problem) => !known.has(identify(problem)));
  }

  text(file: string): string {
    return this.snapshot.files.get(file)?.bytes?.toString() ?? '';
  }

  holding(file: string, text: string): Draft {
    if (text === this.text(file)) return this;
    const bytes = Buffer.from(text);
    const version = hash('sha256', bytes, 'base64url');
    const entry = { location: file, size: bytes.length, stamp: version, readAt: 0, version, bytes };
    return new Draft({ ...this.snapshot, files: new Map(this.snapshot.files).set(file, entry) }, this.#loader);
  }

  edited(file: string, edits: readonly Edit[]): Draft {
    try {
      return this.holding(file, edits.reduce(splice, this.text(file)));
    } catch (error) {
      if (!(error instanceof SpliceError)) throw error;
      const problems = this.errors.filter((problem) => problem.file === file);
      throw new Refusal(`cannot edit ${file}: ${error.message}`, problems);
    }
  }
}

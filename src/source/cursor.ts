import type { Position, Problem } from './problem.ts';
import type { Aim, Locator, Path, SourceFile } from './source-file.ts';

/** A value in a YAML file. It knows where it stands, so whoever reads it can report a problem there. */
export class Cursor {
  readonly value: unknown;
  readonly path: Path;
  readonly #locator: Locator;
  readonly #problems: Problem[];

  constructor(locator: Locator, value: unknown, problems: Problem[], path: Path = []) {
    this.#locator = locator;
    this.value = value;
    this.#problems = problems;
    this.path = path;
  }

  /** The top of a file. Problems are added to `problems`. */
  static of(file: SourceFile, problems: Problem[]): Cursor {
    return new Cursor(file, file.value, problems);
  }

  /** A value below this one; its `value` is `undefined` if there is none. */
  at(...keys: Path): Cursor {
    let value = this.value;
    for (const key of keys) {
      value = isCollection(value) && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
    }
    return new Cursor(this.#locator, value, this.#problems, [...this.path, ...keys]);
  }

  /** The same place, holding another value: a default, or a short form spelt out. */
  holding(value: unknown): Cursor {
    return new Cursor(this.#locator, value, this.#problems, this.path);
  }

  /** The keys of a map, whatever else is wrong with it. */
  keys(): string[] {
    return isCollection(this.value) && !Array.isArray(this.value) ? Object.keys(this.value) : [];
  }

  entries(): [string, Cursor][] {
    return this.keys().map((key) => [key, this.at(key)]);
  }

  /** The items of a list; a lone value counts as a list of one. */
  items(): Cursor[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.at(index));
    return this.value === undefined ? [] : [this];
  }

  error(message: string, aim: Aim = 'value'): undefined {
    this.#problems.push({ ...this.#locator.locate(this.path, aim), severity: 'error', message });
  }

  warn(message: string, aim: Aim = 'value'): undefined {
    this.#problems.push({ ...this.#locator.locate(this.path, aim), severity: 'warning', message });
  }

  position(): Position {
    const { file, line, column } = this.#locator.locate(this.path, 'key');
    return { file, line, column };
  }
}

function isCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

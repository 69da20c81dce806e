import { type DataError, invalid } from '../../values/data-error.ts';
import { localName } from './scan.ts';

/** The most paths that are kept for an error, and the most that it lists. */
const KEPT = 1000;
const LISTED = 8;

/** Says which elements are records. It is told only of those that are not inside one. */
export class Selector {
  /** Without `records`, the root has children of several names. */
  isUnclear = false;
  readonly #records: string | undefined;
  #wanted: string[] = [];
  readonly #path: string[] = [];
  readonly #seen = new Map<string, number>();
  #found = false;

  constructor(records: string | undefined) {
    this.#records = records;
  }

  /** Steps into an element, and says whether it is a record. */
  enter(name: string): boolean {
    const path = this.#path;
    if (path.length === 0) this.#wanted = this.#fromRoot(name);
    path.push(name);
    if (this.#records === undefined && path.length === 2) {
      this.#wanted[1] ??= name;
      this.isUnclear ||= !matches(name, this.#wanted[1]);
    }
    const isRecord =
      !this.isUnclear &&
      path.length === Math.max(this.#wanted.length, this.#records === undefined ? 2 : 1) &&
      path.every((step, i) => matches(step, this.#wanted[i] ?? ''));
    this.#found ||= isRecord;
    if (!this.#found || this.isUnclear) this.#count(path.map(localName).join('.'));
    return isRecord;
  }

  leave(): void {
    this.#path.pop();
  }

  /** Why the records found are not those meant. A list with no element in it at all is merely empty. */
  fault(): DataError | undefined {
    if (this.isUnclear) return invalid(`set \`records\` to the path of the element that repeats${this.#choices()}`);
    if (this.#found || this.#records === undefined) return undefined;
    const parent = this.#wanted.slice(0, -1).map(localName).join('.');
    const isEmpty = this.#seen.has(parent) && ![...this.#seen.keys()].some((path) => path.startsWith(`${parent}.`));
    return isEmpty ? undefined : invalid(`\`records\`: there is no element at "${this.#records}"${this.#choices()}`);
  }

  /** Slashes allow for names with dots in them. The root may be left out. */
  #fromRoot(root: string): string[] {
    const steps = this.#records?.split(this.#records.includes('/') ? '/' : '.').filter(Boolean) ?? [];
    return steps[0] !== undefined && matches(root, steps[0]) ? steps : [root, ...steps];
  }

  #count(path: string): void {
    if (this.#seen.size < KEPT || this.#seen.has(path)) this.#seen.set(path, (this.#seen.get(path) ?? 0) + 1);
  }

  #choices(): string {
    const commonest = [...this.#seen].sort((one, other) => other[1] - one[1]).slice(0, LISTED);
    return `; the document has ${commonest.map(([path]) => path).join(', ')}`;
  }
}

function matches(name: string, step: string): boolean {
  return name === step || localName(name) === step;
}

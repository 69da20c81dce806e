import type { Row, Value } from '../values/value.ts';

/** What is known of a value before a run. A map lists every field that exists, so any other is a mistake. */
export type Shape = 'any' | { readonly [field: string]: Shape };

/** The names in scope. */
export type Names = Readonly<Record<string, Shape>>;

/** What expressions read during a run. It also has a property for each of the `Names`, except `row`. */
export interface Scope {
  /** Milliseconds since 1970. */
  readonly $clock: () => number;
}

export interface Compiled<T = Value> {
  /**
   * Throws `DataError('invalid')`, and needs no `this`. Lists and maps that the template spells out are new each time,
   * but what it reads from `scope` or `row` is handed on without a copy.
   */
  evaluate(scope: Scope, row: Row | null): T;
  /** Whether the value holds no expression at all. */
  constant: boolean;
  /** The paths read, as far as they are static: `row.lines[i].price` gives `['row', 'lines']`. */
  references: readonly (readonly string[])[];
}

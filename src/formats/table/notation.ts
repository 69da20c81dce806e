import type { Value } from '../../values/value.ts';

/** How cells of one type are written. */
export interface Notation {
  /** Completes "… is not": "a number". */
  expected: string;
  /** `undefined` if the text is no such value. `convention` is one of `choice.conventions`. */
  read(text: string, convention: string): Value | undefined;
  /** A further test of what was read. */
  allows?(value: Value, text: string): boolean;
  /** What would make a text readable. */
  advice?(text: string): string | undefined;
  choice?: Choice;
}

/** Conventions that give one text different meanings. A column keeps to one of them. */
export interface Choice {
  option: 'decimal' | 'dateOrder';
  conventions: readonly [string, string];
  /** A quick test that passes every text on which the conventions may differ. */
  mayDiffer(text: string): boolean;
  /** The convention for a text that its own column leaves open, given the one that the other columns show. */
  presume(text: string, elsewhere: string | undefined): string | undefined;
}

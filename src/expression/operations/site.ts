import { type DataError, invalid } from '../../values/data-error.ts';
import { describeType, type Value } from '../../values/value.ts';

/** An operation as it was written. Errors quote this and name types, never values: they end up in logs. */
export interface Site {
  source: string;
  operands: readonly string[];
}

/** Why an operation has no result. The code that knows the site turns it into an error. */
export class Refusal {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export function refuse(reason: string): never {
  throw new Refusal(reason);
}

export function errorAt(site: Site, reason: string): DataError {
  return invalid(`${site.source}: ${reason}`);
}

/** What to throw in place of an error that was caught at a site. */
export function explain(error: unknown, site: Site): unknown {
  if (error instanceof Refusal) return errorAt(site, error.reason);
  // The engine's own bounds on the length of text and the depth of calls.
  return error instanceof RangeError ? errorAt(site, 'the result is too large or too deeply nested') : error;
}

/** `row.price is text` */
export function describeOperand(site: Site, index: number, value: Value): string {
  return `${site.operands[index]} is ${describeType(value)}`;
}

import type { Value } from '../../values/value.ts';
import { refuse } from './site.ts';

const LONGEST_TEXT = 50_000_000;
const LONGEST_LIST = 10_000_000;

/**
 * An evaluation cannot be interrupted, so the loops in it share a budget. A call of an arrow function costs one step,
 * and what is built inside it costs its `weight`.
 */
export const MOST_STEPS = 50_000_000;

export function weight(value: Value): number {
  if (typeof value === 'string') return value.length >>> 3;
  return Array.isArray(value) ? value.length : 0;
}

export function refuseSteps(): never {
  return refuse(`the expression takes more than ${MOST_STEPS} steps; use a step such as join or aggregate`);
}

export function checkTextLength(length: number): void {
  if (length > LONGEST_TEXT) refuse(`the text would be longer than ${LONGEST_TEXT} characters`);
}

export function checkListLength(length: number, most = LONGEST_LIST): void {
  if (length > most) refuse(`the list would have more than ${most} items`);
}

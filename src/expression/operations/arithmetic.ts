import { fromBigInt } from '../../values/number.ts';
import { refuse } from './site.ts';

export type Numeric = number | bigint;
export type Arithmetic = '+' | '-' | '*' | '/' | '%' | '**';

const approximate: Record<Arithmetic, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
};

/** `undefined` where the result is no integer. */
const exact: Record<Arithmetic, (a: bigint, b: bigint) => bigint | undefined> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (a % b === 0n ? a / b : undefined),
  '%': (a, b) => a % b,
  '**': (a, b) => (b < 0n ? undefined : a ** b),
};

const isExact = (value: Numeric) => typeof value === 'bigint' || Number.isSafeInteger(value);

export function calculate(operator: Arithmetic, a: Numeric, b: Numeric): Numeric {
  const divides = operator === '/' || operator === '%' ? b === 0 : operator === '**' && a === 0 && b < 0;
  if (divides) refuse('division by zero; test the divisor first, as in "b == 0 ? null : a / b"');
  // The estimate comes first, so that a runaway power is refused before it is computed.
  const estimate = finite(approximate[operator](Number(a), Number(b)));
  if (!isExact(a) || !isExact(b)) return estimate;
  const small = typeof a === 'number' && typeof b === 'number' && Math.abs(estimate) <= Number.MAX_SAFE_INTEGER;
  // The engine's power may be off in its last digit.
  if (small && operator !== '**') return estimate;
  const result = exact[operator](BigInt(a), BigInt(b));
  return result === undefined ? estimate : finite(fromBigInt(result));
}

/** Admits a result as a value: neither NaN, nor infinite, nor minus zero. */
export function finite<T extends Numeric>(result: T): T | 0 {
  if (Number.isNaN(result)) refuse('the result is not a real number');
  if (!Number.isFinite(Number(result))) refuse('the result is beyond 1e308');
  return result === 0 ? 0 : result;
}

const integer = /^[-+]?\d+$/;
const decimal = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

/** The one form of an integer: a `number` while that is exact. */
export function fromBigInt(value: bigint): number | bigint {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

/** Reads plain decimal notation, keeping large integers exact. Anything else, or beyond 1e308, is `undefined`. */
export function parseNumber(text: string): number | bigint | undefined {
  if (!decimal.test(text)) return undefined;
  const number = Number(text);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  if (!Number.isFinite(number)) return undefined;
  return integer.test(text) ? BigInt(text) : number;
}

export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

import type { SchemaValidateFunction } from 'ajv';
import type { Ajv2020, ErrorObject } from 'ajv/dist/2020.js';
import { isEqual, keyOf } from './compare.ts';
import { isNumeric } from './number.ts';
import { getField, isRow, type Value } from './value.ts';

type Fault = Pick<Partial<ErrorObject>, 'message' | 'params'>;
type Check = (wanted: Value, value: Value) => Fault | undefined;

function bound(sign: string, holds: (value: number | bigint, limit: number | bigint) => boolean): Check {
  return (limit, value) =>
    isNumeric(value) && isNumeric(limit) && !holds(value, limit) ? { message: `must be ${sign} ${limit}` } : undefined;
}

function isMultiple(value: number | bigint, step: number | bigint): boolean {
  const [number, divisor] = [Number(value), Number(step)];
  if (Number.isInteger(number) && Number.isInteger(divisor)) return BigInt(value) % BigInt(step) === 0n;
  return !Number.isInteger(divisor) && Number.isInteger(Number((number / divisor).toPrecision(15)));
}

/** Ajv's own versions take quadratic time, and refuse 19.99 as a multiple of 0.01. */
const always: Record<string, Check> = {
  uniqueItems: (unique, items) =>
    unique && Array.isArray(items) && new Set(items.map(keyOf)).size < items.length
      ? { message: 'must not have duplicate items' }
      : undefined,
  multipleOf: (step, value) =>
    isNumeric(value) && isNumeric(step) && !isMultiple(value, step)
      ? { message: `must be a multiple of ${step}` }
      : undefined,
};

/** Ajv's own versions are faster, and right for every value without a large integer. */
const forBigInts: Record<string, Check> = {
  minimum: bound('>=', (value, limit) => value >= limit),
  maximum: bound('<=', (value, limit) => value <= limit),
  exclusiveMinimum: bound('>', (value, limit) => value > limit),
  exclusiveMaximum: bound('<', (value, limit) => value < limit),
  const: (allowedValue, value) => (isEqual(allowedValue, value) ? undefined : { params: { allowedValue } }),
  enum: (allowedValues, value) =>
    Array.isArray(allowedValues) && allowedValues.some((allowed) => isEqual(allowed, value))
      ? undefined
      : { params: { allowedValues } },
};

/**
 * Replaces the keywords that compare values. Ajv knows no `bigint`, so a value that holds one is given to it rounded;
 * a compiler that is `exact` then expects the original as `this.value`, and compares that.
 */
export function replaceComparisons(ajv: Ajv2020, exact: boolean): void {
  for (const [keyword, check] of Object.entries(exact ? { ...always, ...forBigInts } : always)) {
    const validate: SchemaValidateFunction = function (this: { value: Value }, wanted, data, _, context) {
      const mayBeRounded = exact && typeof data !== 'string';
      const fault = check(wanted, mayBeRounded ? valueAt(this.value, context?.instancePath ?? '') : data);
      if (fault) validate.errors = [{ keyword, params: {}, ...fault }];
      return !fault;
    };
    ajv.removeKeyword(keyword).addKeyword({ keyword, validate });
  }
}

/** The names and indexes in a JSON Pointer. */
export function pointerParts(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function valueAt(root: Value, pointer: string): Value {
  return pointerParts(pointer).reduce<Value>((value, part) => {
    if (Array.isArray(value)) return value[Number(part)] ?? null;
    return isRow(value) ? getField(value, part) : null;
  }, root);
}

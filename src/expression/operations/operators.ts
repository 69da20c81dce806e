import { compare, isEqual } from '../../values/compare.ts';
import { invalid } from '../../values/data-error.ts';
import { isNumeric } from '../../values/number.ts';
import type { Value } from '../../values/value.ts';
import { type Arithmetic, calculate } from './arithmetic.ts';
import { describeOperand, errorAt, explain, type Site } from './site.ts';

// The whole meaning of each operator. Generated code handles the common cases inline, and comes here for the rest.

export function arithmetic(operator: Arithmetic, a: Value, b: Value, site: Site): Value {
  if (isNumeric(a) && isNumeric(b)) {
    try {
      return calculate(operator, a, b);
    } catch (error) {
      throw explain(error, site);
    }
  }
  if (operator === '+') return join(a, b, site);
  if (a !== null && !isNumeric(a)) throw notNumber(site, 0, a);
  if (b !== null && !isNumeric(b)) throw notNumber(site, 1, b);
  return null;
}

function join(a: Value, b: Value, site: Site): Value {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  const joinable = (value: Value) => value === null || typeof value === 'string' || isNumeric(value);
  if (joinable(a) && joinable(b) && (a === null || b === null)) return null;
  let fix = '"+" takes two numbers or two texts';
  if (Array.isArray(a) || Array.isArray(b)) fix += ', and lists are joined as [...a, ...b]';
  else if (isNumberAndText(a, b)) fix += `, so ${conversion(a, site)}`;
  throw errorAt(site, `${describeBoth(a, b, site)}; ${fix}`);
}

export function negate(value: Value, site: Site): Value {
  if (typeof value === 'number') return 0 - value;
  if (typeof value === 'bigint') return -value;
  if (value === null) return null;
  throw notNumber(site, 0, value);
}

export function equals(a: Value, b: Value, site: Site): boolean {
  if (isNumberAndText(a, b)) throw errorAt(site, `${describeBoth(a, b, site)}; ${conversion(a, site)}`);
  return isEqual(a, b);
}

/** Negative, zero or positive. With null it is NaN, which fails every comparison with zero. */
export function order(a: Value, b: Value, site: Site): number {
  if (a === null || b === null) return Number.NaN;
  const result = compare(a, b);
  if (result !== undefined) return result;
  const fix = isNumberAndText(a, b) ? conversion(a, site) : 'compare two numbers or two texts';
  throw errorAt(site, `${describeBoth(a, b, site)}, which have no order; ${fix}`);
}

/** `orDefault` is set beside `||`, where a value that is no boolean was most likely meant to have a default. */
export function truth(value: Value, site: Site, orDefault: boolean): boolean {
  if (typeof value === 'boolean') return value;
  if (value === null) return false;
  const [source] = site.operands;
  let test = `${source} != null`;
  if (typeof value === 'string' || Array.isArray(value)) test = `!isEmpty(${source})`;
  else if (isNumeric(value)) test = `${source} != 0`;
  const fix = `${orDefault ? 'for a default, write "??" in place of "||"; otherwise ' : ''}write a test such as ${test}`;
  const reason = `${describeOperand(site, 0, value)}, not true or false; ${fix}`;
  throw site.source === source ? invalid(reason) : errorAt(site, reason);
}

function isNumberAndText(a: Value, b: Value): boolean {
  return typeof a === 'string' ? isNumeric(b) : typeof b === 'string' && isNumeric(a);
}

function describeBoth(a: Value, b: Value, site: Site): string {
  return `${describeOperand(site, 0, a)} and ${describeOperand(site, 1, b)}`;
}

/** The ways to make a number and a text alike, leaving out the conversion of a literal. */
function conversion(a: Value, site: Site): string {
  const [text = '', number = ''] = typeof a === 'string' ? site.operands : site.operands.toReversed();
  if (/^'[^']*'$|^"[^"]*"$/.test(text)) return `write text(${number})`;
  return /^-?[\d.]+$/.test(number) ? `write number(${text})` : `write number(${text}) or text(${number})`;
}

function notNumber(site: Site, index: number, value: Value) {
  const fix = typeof value === 'string' ? `write number(${site.operands[index]})` : 'arithmetic takes numbers';
  return errorAt(site, `${describeOperand(site, index, value)}, not a number; ${fix}`);
}

import { fromBigInt } from '../../values/number.ts';
import { finite, type Numeric } from '../operations/arithmetic.ts';
import { refuse } from '../operations/site.ts';

const MOST_DIGITS = 100;

const powersOfTen = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** Rounds the number as it is written, half away from zero: 1.005 is stored as 1.00499…, yet rounds to 1.01. */
export function round(value: Numeric, digits = 0): Numeric {
  if (Math.abs(digits) > MOST_DIGITS) refuse(`digits must be from -${MOST_DIGITS} to ${MOST_DIGITS}`);
  if (digits >= 0 && (typeof value === 'bigint' || Number.isInteger(value))) return value;
  const factor = powersOfTen[digits];
  if (typeof value === 'number' && factor !== undefined && Math.abs(value) * factor < 1e14) {
    // The halfway point has at most 15 digits, so dividing gives the very float that it would be read as.
    const size = Math.abs(value);
    const below = Math.floor(size * factor);
    const rounded = (size >= (below + 0.5) / factor ? below + 1 : below) / factor;
    return value < 0 ? 0 - rounded : rounded;
  }
  const units = toUnits(value, digits);
  return finite(digits > 0 ? Number(`${units}e-${digits}`) : fromBigInt(units * 10n ** BigInt(-digits)));
}

/** Text with exactly `digits` decimals, rounded as `round` does. */
export function toFixed(value: Numeric, digits = 0): string {
  if (digits < 0 || digits > MOST_DIGITS) refuse(`digits must be from 0 to ${MOST_DIGITS}`);
  const units = toUnits(value, digits);
  const figures = String(units < 0n ? -units : units).padStart(digits + 1, '0');
  const unsigned = digits === 0 ? figures : `${figures.slice(0, -digits)}.${figures.slice(-digits)}`;
  return units < 0n ? `-${unsigned}` : unsigned;
}

/** The nearest whole count of 10^-digits. */
function toUnits(value: Numeric, digits: number): bigint {
  const [mantissa = '', exponent = '0'] = String(value < 0 ? -value : value).split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  const figures = BigInt(whole + fraction);
  const shift = Number(exponent) - fraction.length + digits;
  const factor = 10n ** BigInt(Math.abs(shift));
  const units = shift >= 0 ? figures * factor : (figures + factor / 2n) / factor;
  return value < 0 ? -units : units;
}

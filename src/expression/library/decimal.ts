import { fromBigInt } from '../../values/number.ts';
import { finite, type Numeric } from '../operations/arithmetic.ts';
import { refuse } from '../operations/site.ts';

const MOST_DIGITS = 100;

/** Rounds the number as it is written, half away from zero: 1.005 is stored as 1.00499…, yet rounds to 1.01. */
export function round(value: Numeric, digits = 0): Numeric {
  if (Math.abs(digits) > MOST_DIGITS) refuse(`digits must be from -${MOST_DIGITS} to ${MOST_DIGITS}`);
  if (digits >= 0 && (typeof value === 'bigint' || Number.isInteger(value))) return value;
  if (typeof value === 'number' && digits >= 0 && digits <= 15) {
    // Away from a tie, the error of this product cannot change the outcome.
    const factor = 10 ** digits;
    const scaled = value * factor;
    const nearest = Math.round(scaled);
    if (Math.abs(scaled) < 1e11 && Math.abs(scaled - nearest) < 0.499) return nearest / factor + 0;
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

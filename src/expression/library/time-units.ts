import { parseDuration } from '../../values/units.ts';
import { refuse } from '../operations/site.ts';

export const DAY = 86_400_000;

const units = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second', 'millisecond'] as const;
export type Unit = (typeof units)[number];

/** The milliseconds in each unit that has a fixed length in UTC. */
export const lengths: Partial<Record<Unit, number>> = {
  week: 7 * DAY,
  day: DAY,
  hour: 3_600_000,
  minute: 60_000,
  second: 1000,
  millisecond: 1,
};

const spellings = new Map<string, Unit>([
  ...units.flatMap((unit) => [[unit, unit] as const, [`${unit}s`, unit] as const]),
  ['d', 'day'],
  ['h', 'hour'],
  ['m', 'minute'],
  ['s', 'second'],
  ['ms', 'millisecond'],
]);

export function unitNamed(name: string): Unit {
  return spellings.get(name) ?? refuse(`the unit must be one of: ${units.join(', ')}`);
}

export function fixedLength(name: string): number {
  return lengths[unitNamed(name)] ?? refuse('the unit must have a fixed length, such as second or millisecond');
}

export function isWholeDays(unit: Unit): boolean {
  return (lengths[unit] ?? DAY) >= DAY;
}

/** Milliseconds, from a duration that may have a sign. */
export function readDuration(text: string): number {
  const length = parseDuration(text.replace(/^[-+]/, ''));
  if (length === undefined)
    return refuse("the duration must be like 30s, -2h or 7d, or a number and a unit: 1, 'month'");
  return text.startsWith('-') ? -length : length;
}

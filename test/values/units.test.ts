import { expect, test } from 'vitest';
import { delay, duration, formatDuration, size } from '../../src/values/units.ts';

test('durations and sizes are read with their units', () => {
  expect(['250ms', '1.5s', '7d'].map((text) => duration.parse(text))).toEqual([250, 1500, 604_800_000]);
  expect(size.parse('10MB')).toBe(10 * 2 ** 20);
  expect([90_000, 120_000].map(formatDuration)).toEqual(['90s', '2m']);
});

test.each([30, '30', '0s', '-1s', '5M', '25d'])('%j is no delay', (given) => {
  expect(delay.safeParse(given).success).toBe(false);
});

import { toText } from '../../expression/template.ts';
import { isNumeric, parseNumber } from '../../values/number.ts';
import { isDate, parseInstant } from '../../values/time.ts';
import type { Value } from '../../values/value.ts';
import { extent, scales, shorten } from './chart.ts';

/** Where each record stands along a line chart, and the ticks below it. */
export interface Axis {
  places: number[];
  ticks: { place: number; label: string }[];
  /** Said after the field's name. */
  unit?: string;
}

const TICKS = 6;
const DAY = 86_400_000;

function asTime(value: Value): number | undefined {
  if (typeof value !== 'string') return undefined;
  return isDate(value) ? Date.parse(value) : parseInstant(value);
}

function asNumber(value: Value): number | undefined {
  const number = typeof value === 'string' ? parseNumber(value) : value;
  return isNumeric(number) ? Number(number) : undefined;
}

function all(values: readonly Value[], convert: (value: Value) => number | undefined): number[] | undefined {
  if (convert(values[0] ?? null) === undefined) return undefined;
  const numbers = values.map(convert);
  return numbers.every((number) => number !== undefined) ? numbers : undefined;
}

/** Times and numbers stand to scale. Anything else is spaced evenly, in the order that it came. */
export function lineAxis(values: readonly Value[], range: [number, number]): Axis {
  const times = all(values, asTime);
  if (times) return timeAxis(times, range);
  const numbers = all(values, asNumber);
  const spots = numbers ?? values.map((_, index) => index);
  const scale = scales().scaleLinear(extent(spots), range);
  const isWhole = spots.every(Number.isInteger);
  const ticks = scale
    .ticks(!numbers && values.length <= 12 ? values.length : TICKS)
    .filter((tick) => !isWhole || Number.isInteger(tick));
  const labelOf = (tick: number) =>
    numbers ? String(tick) : shorten(toText(values[tick] ?? null), Math.floor(90 / ticks.length));
  return {
    places: spots.map((spot) => scale(spot)),
    ticks: ticks.map((tick) => ({ place: scale(tick), label: labelOf(tick) })),
  };
}

function timeAxis(times: readonly number[], range: [number, number]): Axis {
  const [first, last] = extent(times);
  const scale = scales().scaleUtc([first, last], range);
  const isDays = times.every((time) => time % DAY === 0);
  const ticks = scale.ticks(TICKS).filter((tick) => !isDays || tick.getTime() % DAY === 0);
  const shown = ticks.length > 0 ? ticks : [new Date(first)];
  const areWhole = (unit: number) => shown.every((tick) => tick.getTime() % unit === 0);
  const [day, lastDay] = [first, last].map((time) => new Date(time).toISOString().slice(0, 10));
  const from = day === lastDay ? 11 : 5;
  const [start, end] = areWhole(DAY) ? [0, 10] : [from, areWhole(60_000) ? 16 : areWhole(1000) ? 19 : 23];
  return {
    places: times.map((time) => scale(time)),
    ticks: shown.map((tick) => ({ place: scale(tick), label: tick.toISOString().slice(start, end).replace('T', ' ') })),
    unit: isDays ? undefined : day === lastDay ? `${day}, UTC` : 'UTC',
  };
}

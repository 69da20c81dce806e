import { createRequire } from 'node:module';
import type * as Scales from 'd3-scale';
import type * as z from 'zod';
import { fieldName } from '../../pipeline/specs.ts';
import { invalid } from '../../values/data-error.ts';
import { fieldReader } from '../../values/fields.ts';
import { isNumeric, parseNumber } from '../../values/number.ts';
import { describeType, type Row } from '../../values/value.ts';
import { labelledFields, titleOption } from './block.ts';
import { html, type Markup } from './markup.ts';

// What charts and maps share. Their colours are classes, so that the page's style suits them to light, dark and print.

export const WIDTH = 800;
/** About the width of a character in a drawing, which cannot be measured without a browser. */
export const CHARACTER = 7.2;
export const COLOURS = 8;

export const chartOptions = {
  title: titleOption,
  x: fieldName.describe('The field that names each bar, or places each point along the line.'),
  y: labelledFields
    .refine((fields) => fields.length <= COLOURS, `a chart has at most ${COLOURS} series`)
    .describe('The numbers to draw: a field, a list of them, or field: label.'),
};

export type ChartOptions = z.output<z.ZodObject<typeof chartOptions>>;

export const scales = (): typeof Scales => createRequire(import.meta.url)('d3-scale');

/** Reads numbers, and text that spells one. Null and empty text are gaps. */
export function numberReader(field: string): (row: Row) => number | undefined {
  const read = fieldReader(field);
  return (row) => {
    const value = read(row) ?? '';
    const number = typeof value === 'string' ? parseNumber(value.trim()) : value;
    if (isNumeric(number)) return Number(number);
    if (value !== '') throw invalid(`${field} is ${describeType(value)}, not a number; type it under "columns"`);
  };
}

export function extent(numbers: Iterable<number | undefined>): [least: number, most: number] {
  let [least, most] = [Infinity, -Infinity];
  for (const number of numbers) {
    if (number === undefined) continue;
    least = Math.min(least, number);
    most = Math.max(most, number);
  }
  return least <= most ? [least, most] : [0, 0];
}

/** A scale that ends on round numbers. */
export function valueScale([least, most]: [number, number], range: [number, number]) {
  const domain = least === most ? [Math.min(0, least), Math.max(0, most) || Number(least === 0)] : [least, most];
  return scales().scaleLinear(domain, range).nice(5);
}

export function formatNumber(number: number): string {
  const size = Math.abs(number);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return number.toExponential(2);
  return number.toLocaleString(
    'en-US',
    size < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: size < 10_000 ? 2 : 0 },
  );
}

/** Labels for ticks, in whichever of the full and the short notation (1.5M) is narrower and tells them apart. */
export function tickLabels(ticks: readonly number[]): string[] {
  const short = ticks.map((tick) => tick.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 4 }));
  if (ticks.some((tick) => Math.abs(tick) >= 1e15)) return ticks.map(formatNumber);
  if (ticks.some((tick) => Math.abs(tick) >= 1e5) && new Set(short).size === ticks.length) return short;
  return ticks.map((tick) => tick.toLocaleString('en-US', { maximumSignificantDigits: 12 }));
}

/** Wide scripts, such as Chinese, take two places a character. */
export function placesOf(text: string): number {
  return text.length + (text.match(/[\u2e80-\ud7a3\uff00-\uff60]/g)?.length ?? 0);
}

export function shorten(text: string, places: number): string {
  if (placesOf(text) <= places) return text;
  const kept = [...text.slice(0, places)];
  while (placesOf(kept.join('')) >= places) kept.pop();
  return `${kept.join('')}…`;
}

export function legend(entries: readonly { label: string; colour: string }[]): Markup {
  return html`<ul class="legend">${entries.map(({ label, colour }) => html`<li><i class="${colour}"></i>${label}</li>`)}</ul>`;
}

export function seriesLegend(series: ChartOptions['y']): Markup {
  return legend(series.map(([, label], index) => ({ label, colour: `c${index}` })));
}

export function drawing(height: number, description: string, content: Markup): Markup {
  return html`<svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${description}">${content}</svg>`;
}

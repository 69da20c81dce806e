import * as z from 'zod';
import { toText } from '../../expression/template.ts';
import { fieldReader } from '../../values/fields.ts';
import type { Row } from '../../values/value.ts';
import { firstRecords, limitOption, type MakeBlock, requireFields } from './block.ts';
import {
  CHARACTER,
  type ChartOptions,
  chartOptions,
  drawing,
  extent,
  formatNumber,
  numberReader,
  placesOf,
  seriesLegend,
  shorten,
  tickLabels,
  valueScale,
  WIDTH,
} from './chart.ts';
import { html, type Markup } from './markup.ts';

export const barSpec = z.strictObject({ ...chartOptions, limit: limitOption(50, 1000) });

const LONGEST_NAME = 36;
const GAP = 10;
const AXIS = 24;

export function barBlock(options: z.output<typeof barSpec>): MakeBlock {
  return firstRecords(options.limit, (rows) => drawBars(rows, options));
}

/** Bars lie on their side, so that long names stay level and whole. */
function drawBars(rows: readonly Row[], { x, y }: ChartOptions): Markup {
  requireFields(rows, [x, ...y.map(([field]) => field)]);
  const readName = fieldReader(x);
  const readers = y.map(([field]) => numberReader(field));
  const groups = rows.map((row) => ({ name: toText(readName(row) ?? null), values: readers.map((read) => read(row)) }));
  const values = groups.flatMap((group) => group.values);
  const [least, most] = extent([0, ...values]);
  const left = Math.min(LONGEST_NAME, extent(groups.map(({ name }) => placesOf(name)))[1]) * CHARACTER + 2 * GAP;
  const room = Math.max(4, ...values.map((value) => formatNumber(value ?? 0).length)) * CHARACTER + GAP;
  const scale = valueScale([least, most], [left + (least < 0 ? room : 0), WIDTH - room]);
  const thickness = y.length === 1 ? 20 : 15;
  const pitch = y.length * thickness + GAP;
  const bottom = groups.length * pitch;

  const ticks = scale.ticks(5);
  const labels = tickLabels(ticks);
  const axis = ticks.map(
    (tick, index) =>
      html`<path class="${tick === 0 ? 'axis' : 'grid'}" d="M${scale(tick)} 0V${bottom}"/><text class="tick middle" x="${scale(tick)}" y="${bottom + 14}">${labels[index]}</text>`,
  );

  function bar(value: number | undefined, series: number, top: number): Markup {
    const middle = top + thickness / 2;
    if (value === undefined) return html`<text class="tick" x="${scale(0) + 6}" y="${middle}">no value</text>`;
    const [from, to] = extent([scale(0), scale(value)]);
    const place = value < 0 ? html`class="end" x="${from - 6}"` : html`x="${to + 6}"`;
    return html`<rect class="c${series}" x="${from}" y="${top + 0.5}" width="${to - from}" height="${thickness - 1}" rx="2"/><text ${place} y="${middle}">${formatNumber(value)}</text>`;
  }

  const bars = groups.map(({ name, values: own }, index) => {
    const top = index * pitch;
    const label = html`<text class="end" x="${left - GAP}" y="${top + pitch / 2}">${shorten(name, LONGEST_NAME)}</text>`;
    const drawn = own.map((value, series) => bar(value, series, top + GAP / 2 + series * thickness));
    return html`<g><title>${name}: ${own.map((value) => String(value ?? 'no value')).join(', ')}</title>${label}${drawn}</g>\n`;
  });
  const description = `Bar chart of ${y.map(([, label]) => label).join(', ')} by ${x}`;
  return html`${seriesLegend(y)}${drawing(bottom + AXIS, description, html`${axis}${bars}`)}`;
}

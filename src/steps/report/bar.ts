import * as z from 'zod';
import { toText } from '../../expression/template.ts';
import { fieldReader } from '../../values/fields.ts';
import type { Row } from '../../values/value.ts';
import { firstRecords, limitOption, type MakeBlock, requireFields } from './block.ts';
import {
  CHARACTER,
  type ChartOptions,
  chartOptions,
  extent,
  formatNumber,
  numberReader,
  seriesLegend,
  shorten,
  tickLabels,
  valueScale,
} from './chart.ts';
import { html, type Markup } from './markup.ts';

export const barSpec = z.strictObject({ ...chartOptions, limit: limitOption(50, 1000) });

const LONGEST_NAME = 44;
const NAME = 20;
const GAP = 8;
const AXIS = 24;

export function barBlock(options: z.output<typeof barSpec>): MakeBlock {
  return firstRecords(options.limit, (rows) => drawBars(rows, options));
}

/** Bars lie under their names and are placed by percentage, so that a narrow page shortens them and hides nothing. */
function drawBars(rows: readonly Row[], { x, y }: ChartOptions): Markup {
  requireFields(rows, [x, ...y.map(([field]) => field)]);
  const readName = fieldReader(x);
  const readers = y.map(([field]) => numberReader(field));
  const groups = rows.map((row) => ({ name: toText(readName(row) ?? null), values: readers.map((read) => read(row)) }));
  const values = groups.flatMap((group) => group.values);
  const [least, most] = extent([0, ...values]);
  const room = Math.max(4, ...values.map((value) => formatNumber(value ?? 0).length)) * CHARACTER + GAP;
  const scale = valueScale([least, most], [0, 100]);
  const thickness = y.length === 1 ? 16 : 15;
  const pitch = NAME + y.length * thickness + GAP;
  const bottom = groups.length * pitch;
  const indent = least < 0 ? room : 0;

  const ticks = scale.ticks(5);
  const labels = tickLabels(ticks);
  const zero = ticks.indexOf(0);
  const axis = ticks.map(
    (tick, index) =>
      html`<line class="${tick === 0 ? 'axis' : 'grid'}" x1="${scale(tick)}%" x2="${scale(tick)}%" y2="${bottom}"/><text class="tick middle${(index - zero) % 2 !== 0 && ' spare'}" x="${scale(tick)}%" y="${bottom + 14}">${labels[index]}</text>`,
  );

  function bar(value: number | undefined, series: number, top: number): Markup {
    const middle = top + thickness / 2;
    if (value === undefined) return html`<text class="tick" x="${scale(0)}%" dx="6" y="${middle}">no value</text>`;
    const [from, to] = extent([scale(0), scale(value)]);
    const place = value < 0 ? html`class="end" x="${from}%" dx="-6"` : html`x="${to}%" dx="6"`;
    return html`<rect class="c${series}" x="${from}%" y="${top + 0.5}" width="${to - from}%" height="${thickness - 1}" rx="2"/><text ${place} y="${middle}">${formatNumber(value)}</text>`;
  }

  const bars = groups.map(({ name, values: own }, index) => {
    const top = index * pitch;
    const label = html`<text x="${6 - indent}" y="${top + NAME / 2}">${shorten(name, LONGEST_NAME)}</text>`;
    const drawn = own.map((value, series) => bar(value, series, top + NAME + series * thickness));
    return html`<g><title>${name}: ${own.map((value) => String(value ?? 'no value')).join(', ')}</title>${label}${drawn}</g>\n`;
  });
  const description = `Bar chart of ${y.map(([, label]) => label).join(', ')} by ${x}`;
  return html`${seriesLegend(y)}<div class="bars" style="padding: 0 ${room}px 0 ${indent}px"><svg height="${bottom + AXIS}" role="img" aria-label="${description}">${axis}${bars}</svg></div>`;
}

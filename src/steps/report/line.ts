import * as z from 'zod';
import { invalid } from '../../values/data-error.ts';
import { fieldReader } from '../../values/fields.ts';
import type { Row, Value } from '../../values/value.ts';
import { formatCount, type MakeBlock, noRecords, note, requireFields } from './block.ts';
import {
  CHARACTER,
  type ChartOptions,
  chartOptions,
  drawing,
  extent,
  numberReader,
  seriesLegend,
  tickLabels,
  valueScale,
  WIDTH,
} from './chart.ts';
import { lineAxis } from './line-axis.ts';
import { html, type Markup } from './markup.ts';

export const lineSpec = z.strictObject(chartOptions);

type Series = (number | undefined)[];
type Spot = { x: number; y: number | undefined };

const TOP = 10;
const BOTTOM = 270;
const RIGHT = WIDTH - 44;
const MOST_DOTS = 60;
const MOST_SPOTS = 2000;
const MOST_RECORDS = 250_000;

/** It keeps the values of every record, since none can be placed before the ends of the axis are known. */
export function lineBlock(options: ChartOptions): MakeBlock {
  const readX = fieldReader(options.x);
  const fields = [options.x, ...options.y.map(([field]) => field)].map((name) => ({ name, read: fieldReader(name) }));
  const readers = options.y.map(([field]) => numberReader(field));
  return () => {
    const xs: Value[] = [];
    const series = readers.map((read): { read: typeof read; values: Series } => ({ read, values: [] }));
    let unseen = fields;
    let first: Row | undefined;
    let unplaced = 0;
    return {
      add(rows) {
        first ??= rows[0];
        unseen = unseen.filter(({ read }) => rows.every((row) => read(row) === undefined));
        const placed = rows.filter((row) => (readX(row) ?? '') !== '');
        unplaced += rows.length - placed.length;
        if (xs.length + placed.length > MOST_RECORDS)
          throw invalid(
            `a line takes at most ${formatCount(MOST_RECORDS)} records; "aggregate" or "sample" them first`,
          );
        for (const row of placed) {
          xs.push(readX(row) ?? null);
          for (const { read, values } of series) values.push(read(row));
        }
      },
      render() {
        if (!first) return noRecords;
        requireFields(
          [first],
          unseen.map(({ name }) => name),
        );
        const chart =
          xs.length > 0 &&
          drawLines(
            xs,
            series.map(({ values }) => values),
            options,
          );
        return html`${chart}${unplaced > 0 && note(`Records left out for having no ${options.x}: ${formatCount(unplaced)}.`)}`;
      },
    };
  };
}

function drawLines(xs: readonly Value[], series: readonly Series[], { x, y }: ChartOptions): Markup {
  const scale = valueScale(
    extent(series.flatMap((values) => (values.some((value) => value !== undefined) ? extent(values) : []))),
    [BOTTOM, TOP],
  );
  const ticks = scale.ticks(5);
  const labels = tickLabels(ticks);
  const left = Math.max(4, ...labels.map(({ length }) => length)) * CHARACTER + 14;
  const axis = lineAxis(xs, [left, RIGHT]);
  const order = axis.places.map((place, index) => ({ place, index })).sort((a, b) => a.place - b.place);
  const isDense = xs.length > MOST_SPOTS;

  const grid = ticks.map(
    (tick, index) =>
      html`<path class="${tick === 0 ? 'axis' : 'grid'}" d="M${left} ${scale(tick)}H${RIGHT}"/><text class="tick end" x="${left - 8}" y="${scale(tick)}">${labels[index]}</text>`,
  );
  const below = axis.ticks.map(
    ({ place, label }, index) =>
      html`<path class="axis" d="M${place} ${BOTTOM}v5"/><text class="tick middle${index % 2 === 1 && ' spare'}" x="${place}" y="${BOTTOM + 18}">${label}</text>`,
  );
  const name = html`<text class="tick middle" x="${(left + RIGHT) / 2}" y="${BOTTOM + 40}">${x}${axis.unit && ` (${axis.unit})`}</text>`;
  const lines = series.map((values, colour) => {
    const spots = order.map(({ place, index }): Spot => {
      const value = values[index];
      return { x: place, y: value === undefined ? undefined : scale(value) };
    });
    return line(isDense ? extremes(spots) : spots, colour);
  });
  const description = `Line chart of ${y.map(([, label]) => label).join(', ')} over ${x}`;
  const thinned = isDense && note(`${formatCount(xs.length)} records, drawn as the lowest and highest at each place.`);
  return html`${seriesLegend(y)}<div class="lines">${drawing(BOTTOM + 52, description, html`${grid}${below}${name}${lines}`)}</div>${thinned}`;
}

/** A missing value breaks the line. A value between two breaks gets a dot, or nothing would show it. */
function line(spots: readonly Spot[], colour: number): Markup {
  const isGap = (index: number) => spots[index]?.y === undefined;
  const course = spots.map(({ x, y }, index) => y !== undefined && html`${isGap(index - 1) ? 'M' : 'L'}${x} ${y}`);
  const dots = spots.map(({ x, y }, index) => {
    const isShown = spots.length <= MOST_DOTS || (isGap(index - 1) && isGap(index + 1));
    return y !== undefined && isShown && html`<circle cx="${x}" cy="${y}" r="3"/>`;
  });
  return html`<g class="c${colour}"><path class="line" d="${course}"/>${dots}</g>\n`;
}

/** The lowest and highest of each column of pixels, so that no peak is lost. */
function extremes(spots: readonly Spot[]): Spot[] {
  const columns = new Map<number, number[]>();
  for (const { x, y } of spots) {
    const column = columns.get(Math.round(x)) ?? [];
    if (y !== undefined) column.push(y);
    columns.set(Math.round(x), column);
  }
  return [...columns].flatMap(([x, ys]): Spot[] =>
    ys.length > 0 ? extent(ys).map((y) => ({ x, y })) : [{ x, y: undefined }],
  );
}

import * as z from 'zod';
import { toText } from '../../expression/template.ts';
import { fieldName } from '../../pipeline/specs.ts';
import { fieldReader } from '../../values/fields.ts';
import { inDegrees } from '../../values/geometry/degrees.ts';
import { isNumeric } from '../../values/number.ts';
import type { Row, Value } from '../../values/value.ts';
import { optionalGeometry } from '../geometry/record-geometry.ts';
import { firstRecords, formatCount, limitOption, type MakeBlock, note, requireFields, titleOption } from './block.ts';
import { COLOURS, drawing, extent, formatNumber, legend, scales } from './chart.ts';
import { viewOf } from './map-view.ts';
import { html, type Markup } from './markup.ts';

export const mapSpec = z.strictObject({
  title: titleOption,
  label: fieldName.optional().describe('The field to show when the pointer rests on a shape.'),
  color: fieldName.optional().describe('The field to colour by: shades for numbers, and a colour for each text.'),
  limit: limitOption(10_000, 100_000),
});

type Options = z.output<typeof mapSpec>;
type Colouring = { of(value: Value): string; entries: { label: string; colour: string }[] };

const SHADES = 5;
const NO_COLOUR = 'other';
/** In this order, so that no area hides a line or a point. */
const layers = [
  ['Polygon', 'area'],
  ['LineString', 'line'],
  ['Point', 'dot'],
];

export function mapBlock(options: Options): MakeBlock {
  return firstRecords(options.limit, (rows) => drawMap(rows, options));
}

function drawMap(rows: readonly Row[], { label, color }: Options): Markup {
  requireFields(rows, ['geometry', label ?? [], color ?? []].flat());
  const [readLabel, readColour] = [label, color].map((field) => (field === undefined ? undefined : fieldReader(field)));
  const shapes = rows.flatMap((row) => {
    const geometry = optionalGeometry(row);
    return geometry
      ? { parts: inDegrees(geometry), name: readLabel?.(row) ?? null, value: readColour?.(row) ?? null }
      : [];
  });
  const absent = rows.length - shapes.length;
  const leftOut = absent > 0 && note(`Records left out for having no geometry: ${formatCount(absent)}.`);
  if (shapes.length === 0) return html`${leftOut}`;

  const view = viewOf(shapes.flatMap(({ parts }) => parts));
  const colouring = readColour && colouringOf(shapes.map(({ value }) => value));
  const drawn = layers.map(([type, style]) =>
    shapes.map(({ parts, name, value }) => {
      const course = parts.filter((part) => part.type === type).map((part) => view.course(part));
      const tip = [name, value].map(toText).filter(Boolean).join(': ');
      const colour = colouring?.of(value) ?? 'c0';
      return (
        course.length > 0 &&
        html`<path class="${style} ${colour}" d="${course}">${tip && html`<title>${tip}</title>`}</path>\n`
      );
    }),
  );
  const map = drawing(
    view.height,
    `Map of ${formatCount(shapes.length)} records`,
    html`${view.backdrop()}${drawn}${view.labels()}`,
  );
  return html`${colouring && legend(colouring.entries)}${map}${leftOut}`;
}

function colouringOf(values: readonly Value[]): Colouring {
  const present = values.filter((value) => value !== null);
  if (present.length === 0 || !present.every(isNumeric)) return byName(values);
  const { of, entries } = byShade(present.map(Number));
  return {
    of,
    entries: present.length < values.length ? [...entries, { label: 'no value', colour: NO_COLOUR }] : entries,
  };
}

/** Each shade has as many records as the next, so that one outlier does not leave all others alike. */
function byShade(numbers: number[]): Colouring {
  const scale = scales().scaleQuantile(
    numbers,
    Array.from({ length: SHADES }, (_, shade) => `s${shade}`),
  );
  const entries = scale.range().flatMap((colour) => {
    const own = numbers.filter((number) => scale(number) === colour);
    return own.length > 0 ? { colour, label: [...new Set(extent(own).map(formatNumber))].join(' to ') } : [];
  });
  return { of: (value) => (value === null ? NO_COLOUR : scale(Number(value))), entries };
}

function byName(values: readonly Value[]): Colouring {
  const counts = new Map<string, number>();
  for (const name of values.map(toText)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const commonest = [...counts]
    .filter(([name]) => name !== '')
    .sort((a, b) => b[1] - a[1])
    .slice(0, COLOURS);
  const colours = new Map(commonest.map(([name], index) => [name, `c${index}`]));
  const entries = [...colours].map(([label, colour]) => ({ label, colour }));
  return {
    of: (value) => colours.get(toText(value)) ?? NO_COLOUR,
    entries: counts.size > colours.size ? [...entries, { label: 'other', colour: NO_COLOUR }] : entries,
  };
}

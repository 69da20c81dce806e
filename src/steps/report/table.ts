import * as z from 'zod';
import { toText } from '../../expression/template.ts';
import { fieldReader } from '../../values/fields.ts';
import { isGeometry } from '../../values/geometry/geometry.ts';
import { isNumeric } from '../../values/number.ts';
import type { Row, Value } from '../../values/value.ts';
import {
  firstRecords,
  formatCount,
  labelledFields,
  limitOption,
  type MakeBlock,
  note,
  requireFields,
  titleOption,
} from './block.ts';
import { html } from './markup.ts';

export const tableSpec = z.strictObject({
  title: titleOption,
  columns: labelledFields.optional().describe('The fields to show: a list, or field: label. Default: all.'),
  limit: limitOption(1000, 100_000),
});

const LONGEST_CELL = 1000;
const MOST_COLUMNS = 100;

/** Numbers are shown as they are, since a year or a code must not gain a comma. */
function cellText(value: Value): string {
  if (isGeometry(value) && value.type !== 'Point') return value.type;
  const text = isGeometry(value) && value.type === 'Point' ? value.coordinates.join(', ') : toText(value);
  if (text.length <= LONGEST_CELL) return text;
  return `${text.slice(0, LONGEST_CELL)}… (${formatCount(text.length - LONGEST_CELL)} more characters)`;
}

export function tableBlock({ columns, limit }: z.output<typeof tableSpec>): MakeBlock {
  return firstRecords(limit, (rows) => {
    requireFields(rows, columns?.map(([field]) => field) ?? []);
    const all = columns ?? fieldsOf(rows);
    const shown = (columns ?? all.slice(0, MOST_COLUMNS)).map(([field, label]) => {
      const values = rows.map(fieldReader(field)).map((value) => value ?? null);
      const isNumbers = values.some(isNumeric) && values.every((value) => value === null || isNumeric(value));
      return { label, values, style: isNumbers && html` class="number"` };
    });
    const head = shown.map(({ label, style }) => html`<th scope="col"${style}>${label}</th>`);
    const body = rows.map(
      (_, index) =>
        html`<tr>${shown.map(({ values, style }) => html`<td${style}>${cellText(values[index] ?? null)}</td>`)}</tr>\n`,
    );
    const cut =
      all.length > shown.length && note(`Showing the first ${shown.length} of ${formatCount(all.length)} fields.`);
    return html`<div class="wide"><table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table></div>${cut}`;
  });
}

function fieldsOf(rows: readonly Row[]): [string, string][] {
  return [...new Set(rows.flatMap((row) => Object.keys(row)))].map((name) => [name, name]);
}

import * as z from 'zod';
import type { Scope } from '../../expression/scope.ts';
import { fieldName } from '../../pipeline/specs.ts';
import { suggest } from '../../source/suggest.ts';
import { invalid } from '../../values/data-error.ts';
import { fieldReader } from '../../values/fields.ts';
import type { Row } from '../../values/value.ts';
import { html, type Markup } from './markup.ts';

/** One block of one run's page. It keeps no more of its records than it will show. */
export interface Block {
  add(rows: readonly Row[]): void;
  render(scope: Scope): Markup;
}

export type MakeBlock = () => Block;

export const titleOption = z.string().optional().describe('A caption above it.');

export const limitOption = (usual: number, most: number) =>
  z.int().min(1).max(most).default(usual).describe('The most records to show. The page says if there were more.');

/** Fields, each with the label that the page gives it. */
export const labelledFields = z
  .union([fieldName, z.array(fieldName).min(1), z.record(fieldName, z.string())])
  .transform((given): [field: string, label: string][] =>
    typeof given === 'string' || Array.isArray(given)
      ? [given].flat().map((name) => [name, name])
      : Object.entries(given),
  )
  .refine((fields) => fields.length > 0, 'name at least one field');

export const formatCount = (count: number) => count.toLocaleString('en-US');

export const note = (text: string) => html`<p class="note">${text}</p>`;

export const noRecords = html`<p class="empty">No records.</p>`;

/** Throws for a field that none of the records has, which is a slip rather than missing data. */
export function requireFields(rows: readonly Row[], names: readonly string[]): void {
  const [first] = rows;
  const absent = names.find((name) => rows.map(fieldReader(name)).every((value) => value === undefined));
  if (first && absent !== undefined)
    throw invalid(`no record has the field "${absent}"${suggest(absent, Object.keys(first))}`);
}

/** A block that draws the first `limit` records, and says so if there were more. */
export function firstRecords(limit: number, draw: (rows: readonly Row[], scope: Scope) => Markup): MakeBlock {
  return () => {
    const kept: Row[] = [];
    let count = 0;
    return {
      add(rows) {
        count += rows.length;
        for (const row of rows.slice(0, limit - kept.length)) kept.push(row);
      },
      render(scope) {
        if (count === 0) return noRecords;
        const cut = count > limit && note(`Showing the first ${formatCount(limit)} of ${formatCount(count)} records.`);
        return html`${draw(kept, scope)}${cut}`;
      },
    };
  };
}

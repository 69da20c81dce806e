import { toText } from '../../../expression/template.ts';
import { getField, isRow, type Value } from '../../../values/value.ts';

const element = (name: string, content: string) => `<${name}>${content}</${name}>`;

/** A value inside the author's HTML. No value is markup, so a list of records becomes a table, and another list bullets. */
export function toHtml(value: Value): string {
  if (!Array.isArray(value)) return toText(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  if (value.length === 0) return '';
  if (!value.every(isRow)) return element('ul', value.map((item) => element('li', toHtml(item))).join('\n'));
  const names = [...new Set(value.flatMap((row) => Object.keys(row)))];
  const line = (tag: string, cells: Value[]) => element('tr', cells.map((cell) => element(tag, toHtml(cell))).join(''));
  const lines = [
    line('th', names),
    ...value.map((row) =>
      line(
        'td',
        names.map((name) => getField(row, name)),
      ),
    ),
  ];
  return `<table border="1" cellpadding="4" style="border-collapse:collapse">${lines.join('\n')}</table>`;
}

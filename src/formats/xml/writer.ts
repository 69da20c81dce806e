import { invalid } from '../../values/data-error.ts';
import { isGeometry } from '../../values/geometry/geometry.ts';
import { isRow, type Row, type Value } from '../../values/value.ts';
import type { Writer } from '../format.ts';
import type { WriteOptions } from '../options.ts';
import { withColumns } from '../records.ts';
import { nestedText } from '../table/writer.ts';
import { declaration, escapeAttribute, escapeText, forbidden, toHexEscapes } from './escapes.ts';

const letter = 'A-Za-z_\\xc0-\\xd6\\xd8-\\xf6\\xf8-\\u02ff\\u0370-\\u037d\\u037f-\\u1fff\\u3001-\\ud7ff';
const unfitForName = new RegExp(`^[^${letter}]|[^${letter}\\d.-]`, 'g');
const plainName = /^[A-Za-z][A-Za-z\d]*$/;
const schemaInstance = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';

export function xmlWriter({ columns, records = 'records.record' }: WriteOptions): Writer {
  const outer = records.split(records.includes('/') ? '/' : '.').map(xmlName);
  const record = outer.pop() ?? 'record';
  let head = `${declaration}${outer.map((name, i) => (i === 0 ? `<${name} ${schemaInstance}>` : `<${name}>`)).join('')}\n`;
  const afterHead = (text: string) => {
    const piece = head + text;
    head = '';
    return piece;
  };
  return {
    write: (rows) =>
      afterHead(rows.map((row) => `${parent(record, columns ? withColumns(row, columns) : row)}\n`).join('')),
    end: () => afterHead(`${outer.reduce((inner, name) => `</${name}>${inner}`, '')}\n`),
  };
}

function xmlName(field: string): string {
  return plainName.test(field) ? field : toHexEscapes(field, unfitForName) || '_';
}

function element(name: string, value: Value): string {
  if (value === null) return `<${name} xsi:nil="true"/>`;
  if (Array.isArray(value)) {
    return value.map((item) => element(name, Array.isArray(item) ? { value: item } : item)).join('');
  }
  if (isRow(value) && !isGeometry(value)) return parent(name, value);
  return `<${name}>${escapeText(textOf(name, value))}</${name}>`;
}

function parent(name: string, row: Row): string {
  let attributes = '';
  let content = '';
  for (const field in row) {
    const value = row[field] ?? null;
    if (field === '#text') content += value === null ? '' : escapeText(textOf(field, value));
    else if (!field.startsWith('@')) content += element(xmlName(field), value);
    else if (value !== null) attributes += ` ${xmlName(field.slice(1))}="${escapeAttribute(textOf(field, value))}"`;
  }
  return `<${name}${attributes}>${content}</${name}>`;
}

function textOf(name: string, value: NonNullable<Value>): string {
  const text = typeof value === 'object' ? nestedText(value) : String(value);
  const code = forbidden.exec(text)?.[0].charCodeAt(0);
  if (code === undefined) return text;
  throw invalid(
    `${name} has the character U+${code.toString(16).toUpperCase().padStart(4, '0')}, which XML cannot hold`,
  );
}

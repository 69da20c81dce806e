import { invalid } from '../../values/data-error.ts';
import type { Value } from '../../values/value.ts';
import { drain, loadCompressor, quickly } from '../compressor.ts';
import type { Writer } from '../format.ts';
import type { WriteOptions } from '../options.ts';
import { MOST_CELLS } from '../table/row.ts';
import { nestedText, tableWriter } from '../table/writer.ts';
import { declaration, escapeText, forbidden, toHexEscapes } from '../xml/escapes.ts';
import { packageParts, sheetEnd, sheetPath, sheetStart, styled } from './package-parts.ts';
import { columnName, MOST_ROWS } from './references.ts';
import { toSerial } from './serial-dates.ts';

const LONGEST_TEXT = 32_767;
/** More would need ZIP64, which fflate does not write. */
const MOST_BYTES = 2 ** 32 - 2 ** 20;
/** From here on, a spreadsheet would show an integer as 1.23457E+11. */
const LONG_INTEGER = 1e11;

const unfit = new RegExp(forbidden, 'gu');
const plainText = /^[\dA-Za-z][\dA-Za-z .,-]*$/;
const [date, datetime] = [styled('date'), styled('datetime')];

export function xlsxWriter({ columns, sheet = 'Sheet1' }: WriteOptions): Writer {
  const { Zip, ZipDeflate } = loadCompressor();
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  function entry(path: string) {
    const file = new ZipDeflate(path, quickly);
    // A fixed time, which is local in a zip, lets the same records give the same file.
    file.mtime = new Date(2000, 0, 1);
    zip.add(file);
    return file;
  }
  for (const [path, text] of Object.entries(packageParts(sheet)))
    entry(path).push(Buffer.from(declaration + text), true);
  const body = entry(sheetPath);
  body.push(Buffer.from(declaration + sheetStart));

  let count = 0;
  const table = tableWriter(columns, { cell, header, line: (cells) => line(cells, ++count) });
  function append(text: string, isLast: boolean): Uint8Array {
    body.push(Buffer.from(text), isLast);
    if (body.size > MOST_BYTES) throw tooMuch('a sheet holds at most 4GB');
    if (isLast) zip.end();
    return drain(chunks);
  }
  return { write: (rows) => append(table.write(rows), false), end: () => append(table.end() + sheetEnd, true) };
}

function header(names: readonly string[]): string[] {
  if (names.length > MOST_CELLS) throw tooMuch(`a sheet holds at most ${MOST_CELLS} columns`);
  return names.map((name) => textCell(name, 'the header', styled('header')));
}

function line(cells: string[], number: number): string {
  if (number > MOST_ROWS) throw tooMuch('a sheet holds at most 1,048,575 records below its header');
  let text = `<row r="${number}">`;
  for (const [column, rest] of cells.entries()) if (rest) text += `<c r="${columnName(column)}${number}"${rest}</c>`;
  return `${text}</row>`;
}

/** What stands between a cell's reference and its end tag. Nothing here makes a formula. */
function cell(value: Value, name: string): string {
  if (value === null || value === '') return '';
  if (typeof value === 'boolean') return ` t="b"><v>${Number(value)}</v>`;
  if (typeof value === 'number') {
    return `${Math.abs(value) >= LONG_INTEGER && Number.isSafeInteger(value) ? styled('allDigits') : ''}><v>${value}</v>`;
  }
  // A spreadsheet would round a big integer, so it is text.
  const text = typeof value === 'object' ? nestedText(value) : String(value);
  const serial = toSerial(text);
  if (serial !== undefined) return `${text.length > 10 ? datetime : date}><v>${serial}</v>`;
  return textCell(text, name, /^\s*[-=+@]/.test(text) ? styled('quoted') : '');
}

function textCell(text: string, name: string, style: string): string {
  if (text.length > LONGEST_TEXT)
    throw tooMuch(`${name} has ${text.length} characters, and a cell holds ${LONGEST_TEXT}`);
  const escaped = plainText.test(text) ? text : escapeText(toHexEscapes(text, unfit));
  return `${style} t="inlineStr"><is><t${text.trim() === text ? '' : ' xml:space="preserve"'}>${escaped}</t></is>`;
}

function tooMuch(limit: string): Error {
  return invalid(`too much for XLSX: ${limit}; write less, or another format such as csv`);
}

import { invalid } from '../../values/data-error.ts';
import { parseNumber } from '../../values/number.ts';
import { isDate } from '../../values/time.ts';
import { type Row, setField, type Value } from '../../values/value.ts';
import type { ByteReader } from '../bytes.ts';
import { fieldNames } from '../table/names.ts';
import { type Decode, decoderFor } from './code-pages.ts';

/** The size of the header's fixed part, and of each field's description after it. */
const BLOCK = 32;
const END_OF_FIELDS = 0x0d;
const DELETED = 0x2a;
const CHUNK = 2 ** 20;

export interface Attributes {
  count: number;
  /** The next rows, with `undefined` for each that is marked as deleted. */
  take(count: number): Promise<(Row | undefined)[]>;
}

/**
 * Opens a `.dbf`. The libraries for it round long integers, take dates as local, or keep deleted rows.
 * `encoding` is that of the option or of the `.cpg`.
 */
export async function openAttributes(source: ByteReader, encoding: string | undefined): Promise<Attributes> {
  const head = await source.take(BLOCK, 'the .dbf');
  const [headerSize, rowSize] = [head.readUInt16LE(8), head.readUInt16LE(10)];
  const decode = decoderFor(encoding, head.readUInt8(29));
  const described = await source.take(Math.max(headerSize - BLOCK, 0), 'the .dbf');
  const fields: { name: string; type: string; from: number; to: number }[] = [];
  let from = 1;
  for (let at = 0; at + BLOCK <= described.length && described[at] !== END_OF_FIELDS; at += BLOCK) {
    const name = decode(described, at, at + 11).replace(/\0.*/s, '');
    const to = from + described.readUInt8(at + 16);
    fields.push({ name, type: described.toString('latin1', at + 11, at + 12), from, to });
    from = to;
  }
  if (from > rowSize) throw invalid('not a valid .dbf file: its fields do not fit its rows');
  const names = fieldNames(fields.map(({ name }) => name));

  function rowAt(bytes: Buffer, at: number): Row {
    const row: Row = {};
    for (const [i, { type, from, to }] of fields.entries()) {
      setField(row, names[i] ?? '', cellValue(type, bytes, at + from, at + to, decode));
    }
    return row;
  }

  return {
    count: head.readUInt32LE(4),
    async take(count) {
      const rows: (Row | undefined)[] = [];
      while (rows.length < count) {
        const bytes = await source.take(
          Math.min(count - rows.length, Math.ceil(CHUNK / rowSize)) * rowSize,
          'the .dbf',
        );
        for (let at = 0; at < bytes.length; at += rowSize)
          rows.push(bytes[at] === DELETED ? undefined : rowAt(bytes, at));
      }
      return rows;
    },
  };
}

function cellValue(type: string, bytes: Buffer, from: number, to: number, decode: Decode): Value {
  if (type === 'I' && to - from === 4) return bytes.readInt32LE(from);
  let end = to;
  while (end > from && (bytes[end - 1] === 32 || bytes[end - 1] === 0)) end--;
  if (end === from) return null;
  // With the space after it, a last byte that is not in the encoding cannot pass for a character cut in half.
  const text = decode(bytes, from, Math.min(end + 1, to)).replace(/[ \0]$/, '');
  switch (type) {
    case 'N':
    case 'F':
      return /^\s*\*+$/.test(text) ? null : (parseNumber(text.trim().replace(',', '.')) ?? text);
    case 'L':
      return /[ty]/i.test(text) ? true : /[fn]/i.test(text) ? false : null;
    case 'D': {
      const day = text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
      return isDate(day) ? day : /^[0 ]+$/.test(text) ? null : text;
    }
    default:
      return text;
  }
}

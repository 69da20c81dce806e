import { Readable } from 'node:stream';
import type { Format, Piece, Writer } from '../formats/format.ts';
import { json } from '../formats/json.ts';
import { toRecord } from '../formats/records.ts';
import { toJson } from '../values/json.ts';
import { isRow, type Row, type Value } from '../values/value.ts';
import type { Answer } from './answer.ts';

export interface Rendered {
  /** `undefined` for plain text. */
  format: Format | undefined;
  contentType: string;
  /** A stream must be read to its end or destroyed. */
  body: Piece | Readable;
}

/** A value as records: an object is one, a list is that many, and anything else stands in the field `value`. */
export function toRecords(value: Value): Row[] {
  if (!Array.isArray(value)) return [toRecord(value)];
  return value.every(isRow) ? value : value.map(toRecord);
}

export function contentTypeOf({ mediaTypes: [type] }: Format): string {
  return type.startsWith('text/') ? `${type}; charset=utf-8` : type;
}

/** An answer as text, in its own format or else the caller's. Throws a `DataError` if the format cannot hold it. */
export function render({ content, format: own, options }: Answer, wanted?: Format): Rendered | undefined {
  if (!content) return undefined;
  const format = own ?? wanted ?? json;
  const contentType = contentTypeOf(format);
  if ('batches' in content) return { format, contentType, body: encode(content.batches, format.writer(options)) };
  const value = 'value' in content ? content.value : content.rows;
  if (typeof value === 'string' && !own)
    return { format: undefined, contentType: 'text/plain; charset=utf-8', body: value };
  if (format === json && !options.columns) return { format, contentType, body: toJson(value) };
  const writer = format.writer(options);
  const [first, last] = [writer.write('rows' in content ? content.rows : toRecords(content.value)), writer.end()];
  if (typeof first !== 'string' || typeof last !== 'string') {
    return { format, contentType, body: Buffer.concat([Buffer.from(first), Buffer.from(last)]) };
  }
  const isLone = format === json && isRow(value);
  return { format, contentType, body: isLone ? first.slice(1) : first + last };
}

function encode(batches: Readable, writer: Writer): Readable {
  async function* pieces() {
    for await (const rows of batches) yield writer.write(rows);
    yield writer.end();
  }
  const body = Readable.from(pieces(), { objectMode: false });
  // A generator that waits for a batch cannot be ended from outside, so its source is.
  const destroy = body._destroy.bind(body);
  body._destroy = (error, done) => {
    batches.destroy();
    destroy(error, done);
  };
  return body;
}

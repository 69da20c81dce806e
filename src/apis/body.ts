import { Readable } from 'node:stream';
import type { Format, ReadBatch } from '../formats/format.ts';
import { formatOfMediaType } from '../formats/formats.ts';
import { json } from '../formats/json.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { toRecords } from '../pipeline/render.ts';
import type { Input } from '../pipeline/run.ts';
import type { Services } from '../pipeline/services.ts';
import { Uploads } from '../pipeline/uploads.ts';
import { DataError } from '../values/data-error.ts';
import { fieldReader } from '../values/fields.ts';
import { parseJson, parseOrdinaryJson } from '../values/json.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import { isRow, type Row, type Value } from '../values/value.ts';
import type { Call } from './call.ts';
import { formReader, readMultipart } from './form.ts';
import { itemsOf } from './from-text.ts';
import { badFields, refusal } from './problem-document.ts';
import { type BodyLimit, declaredLength, receive, receiveChunks, tooLarge } from './receive.ts';
import type { BodySpec } from './spec.ts';

export interface BodyDeclaration extends Omit<BodySpec, 'schema'> {
  schema: Schema | undefined;
}

/** A request's body, read and found valid. */
export interface Body {
  /** `request.body`. For a table that nothing needs whole, null. */
  value: Value;
  input: Input | undefined;
  /** The paths of uploads, by the `file` parameters that they fill. */
  files?: Row;
  /** Whoever gets the body discards these. */
  uploads?: Uploads;
}

export const noBody: Body = { value: null, input: undefined };

export const essence = (contentType: string) => (contentType.split(';', 1)[0] ?? '').trim().toLowerCase();

export type BodyKind = 'json' | 'form' | 'multipart' | 'table' | 'text' | 'file';

export function kindOf(type: string): BodyKind {
  const format = formatOfMediaType(type);
  if (format) return format === json ? 'json' : 'table';
  if (type === 'application/x-www-form-urlencoded') return 'form';
  if (type === 'multipart/form-data') return 'multipart';
  return type.startsWith('text/') || /[/+](?:xml|yaml)$/.test(type) ? 'text' : 'file';
}

export interface BodyUse {
  /** The workspace's `file` parameters; `undefined` for a manual response. */
  fileParameters: readonly string[] | undefined;
  /** An expression reads `request.body`, so even a table is held in memory. */
  whole: boolean;
}

/** A table up to this size is not worth a file. */
const HELD_TABLE = 2 ** 20;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Gives the reader of an endpoint's bodies. It throws, or rejects with, a `DataError` that has a 4xx status. */
export function bodyReader(declared: BodyDeclaration, schemas: SchemaSet, { fileParameters, whole }: BodyUse) {
  const { schema, required, records, encoding } = declared;
  const accepted = declared.contentType.map(essence);
  const validate = schema === undefined ? undefined : schemas.validator(schema);
  const rowSchema = itemsOf(schema, schemas) ?? schema;
  const validateRow = isRow(rowSchema) ? schemas.validator(rowSchema) : undefined;
  const readForm = formReader(schema, schemas);
  const readList = records === undefined ? undefined : fieldReader(records);

  function absent(): Body {
    if (required) throw badFields([{ field: 'body', message: 'is required' }]);
    return noBody;
  }

  function valid(value: Value, mayHoldBigInts = true): Body {
    const errors = validate?.(value, 'body', mayHoldBigInts);
    if (errors) throw badFields(errors);
    const list = readList && isRow(value) ? readList(value) : value;
    if (readList && !Array.isArray(list)) throw badFields([{ field: `body.${records}`, message: 'must be a list' }]);
    return { value, input: toRecords(list ?? null) };
  }

  function text(bytes: Buffer, charset: string | undefined): string {
    try {
      return (charset ? new TextDecoder(charset, { fatal: true }) : utf8).decode(bytes);
    } catch (error) {
      if (error instanceof RangeError) throw refusal(415, "the body's charset is not one that this server knows");
      throw badFields([
        { field: 'body', message: `is not valid ${charset ?? 'UTF-8'}; name its charset in Content-Type` },
      ]);
    }
  }

  async function* rows(batches: AsyncIterable<ReadBatch>): AsyncGenerator<Row[]> {
    let count = 0;
    try {
      for await (const batch of batches) {
        if (batch.rejected?.[0]) throw batch.rejected[0].error;
        const errors = batch.rows.flatMap((row, index) => {
          const found = validateRow?.(row, `body[${count + index}]`) ?? [];
          return found.map(({ field, message }) => ({ field, message: `${message} (${batch.place(index)})` }));
        });
        if (errors.length > 0) throw badFields(errors.slice(0, 100));
        count += batch.rows.length;
        yield batch.rows;
      }
    } catch (error) {
      throw asBodyFault(error);
    }
  }

  /** The table is received in full before its run starts, so the run's time is its own. */
  async function table(call: Call, format: Format, charset: string | undefined, services: Services, uploads: Uploads) {
    const { limits, files } = services;
    const isHeld = whole || !fileParameters || (declaredLength(call) ?? Infinity) <= Math.min(HELD_TABLE, limits.body);
    const bytes = isHeld
      ? await receive(call.body, limits, (all) => Readable.from([all]))
      : uploads.over(files).read(await uploads.save('body', receiveChunks(call.body, limits)));
    const input = rows(format.read(bytes, { ...declared, encoding: charset }, limits));
    if (!isHeld) return { value: null, input };
    const all: Row[] = [];
    for await (const batch of input) all.push(...batch);
    return { value: all, input: all };
  }

  async function stored(call: Call, header: string, charset: string | undefined, services: Services): Promise<Body> {
    const uploads = new Uploads();
    const type = essence(header);
    const format = formatOfMediaType(type);
    const bytes = () => receiveChunks(call.body, services.limits);
    try {
      if (format) return { ...(await table(call, format, charset, services, uploads)), uploads };
      if (kindOf(type) === 'multipart') {
        const { entries, files } = await readMultipart(bytes(), header, fileParameters, uploads, services.limits);
        return { ...valid(readForm(entries)), files, uploads };
      }
      const path = await uploads.save('body', bytes());
      return { ...noBody, files: Object.fromEntries(fileParameters?.map((name) => [name, path]) ?? []), uploads };
    } catch (error) {
      uploads.discard();
      throw error;
    }
  }

  return (call: Call, services: Services): Maybe<Body> => {
    const length = declaredLength(call);
    if (length === 0) return absent();
    const header = call.header('content-type') ?? '';
    const isUsual = header === 'application/json' && accepted[0] === header;
    const type = isUsual ? header : essence(header);
    if (!isUsual && !accepted.some((range) => accepts(range, type))) {
      throw refusal(415, `Content-Type must be ${accepted.join(' or ')}`);
    }
    if ((call.header('content-encoding') ?? 'identity') !== 'identity')
      throw refusal(415, 'send the body without a Content-Encoding');
    const kind = isUsual ? 'json' : kindOf(type);
    const isHeld = kind === 'json' || kind === 'form' || kind === 'text';
    const limit: BodyLimit = isHeld || (kind === 'table' && whole) ? 'body' : 'upload';
    const { limits } = services;
    if (length !== undefined && length > limits[limit]) throw tooLarge(limits, limit);
    const charset = (isUsual ? undefined : /;\s*charset="?([\w-]+)/i.exec(header)?.[1]) ?? encoding;
    if (!isHeld) return stored(call, header, charset, services);

    return receive(call.body, limits, (bytes) => {
      if (bytes.length === 0) return absent();
      const content = text(bytes, charset);
      if (kind !== 'json') return valid(kind === 'form' ? readForm(new URLSearchParams(content)) : content);
      try {
        const ordinary = parseOrdinaryJson(content, limits.nesting);
        return ordinary === undefined ? valid(parseJson(content, limits.nesting)) : valid(ordinary, false);
      } catch (error) {
        throw asBodyFault(error);
      }
    });
  };
}

function accepts(range: string, type: string): boolean {
  if (range === type || range === '*/*') return true;
  return range.endsWith('/*')
    ? type.startsWith(range.slice(0, -1))
    : range === 'application/json' && type.endsWith('+json');
}

function asBodyFault(error: unknown): unknown {
  if (!(error instanceof DataError) || error.disclosure) return error;
  return new DataError('invalid', `body: ${error.message}`, {
    status: 400,
    errors: [{ field: 'body', message: error.message }],
  });
}

import { formatOfMediaType } from '../formats/formats.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { toRecords } from '../pipeline/render.ts';
import type { Input } from '../pipeline/run.ts';
import type { Services } from '../pipeline/services.ts';
import { Uploads } from '../pipeline/uploads.ts';
import { fieldReader } from '../values/fields.ts';
import { parseJson, parseOrdinaryJson } from '../values/json.ts';
import type { Limits } from '../values/limits.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import { isRow, type Row, type Value } from '../values/value.ts';
import type { Call } from './call.ts';
import { decodeBody, decoderFor } from './charset.ts';
import { formReader, readMultipart } from './form.ts';
import { accepts, type BodyKind, charsetOf, essence, kindOf } from './media-type.ts';
import { asBodyFault, badFields, refusal } from './problem-document.ts';
import { declaredLength, receive, receiveChunks, tooLarge } from './receive.ts';
import type { BodySpec } from './spec.ts';
import { type Table, tableReader } from './table-body.ts';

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

export interface BodyUse {
  /** The workspace's `file` parameters; `undefined` for a manual response. */
  fileParameters: readonly string[] | undefined;
  /** An expression reads `request.body`, so even a table is held in memory. */
  whole: boolean;
}

/** A table up to this size is not worth a file. */
const HELD_TABLE = 2 ** 20;

/** Gives the reader of an endpoint's bodies. It throws, or rejects with, a `DataError` that has a 4xx status. */
export function bodyReader(declared: BodyDeclaration, schemas: SchemaSet, { fileParameters, whole }: BodyUse) {
  const { schema, required, records, encoding } = declared;
  const accepted = declared.contentType.map(essence);
  const validate = schema === undefined ? undefined : schemas.validator(schema);
  const readForm = formReader(schema, schemas);
  const tables = tableReader(declared, schema, schemas);
  const readList = records === undefined ? undefined : fieldReader(records);
  const holdsTables = whole || !fileParameters;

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

  function validJson(text: string, { nesting }: Limits): Body {
    try {
      const ordinary = parseOrdinaryJson(text, nesting);
      return ordinary === undefined ? valid(parseJson(text, nesting)) : valid(ordinary, false);
    } catch (error) {
      throw asBodyFault(error);
    }
  }

  function kindOfSent(type: string): BodyKind {
    const range = accepted.includes(type) ? type : accepted.find((candidate) => accepts(candidate, type));
    if (range === undefined) throw refusal(415, `Content-Type must be ${accepted.join(' or ')}`);
    const kind = kindOf(type);
    // Where any file will do, one that happens to be JSON or CSV is still a file.
    return kind !== 'multipart' && fileParameters?.length && kindOf(range) === 'file' ? 'file' : kind;
  }

  async function stored(read: (uploads: Uploads) => Promise<Body>): Promise<Body> {
    const uploads = new Uploads();
    try {
      const body = await read(uploads);
      if (fileParameters) return { ...body, uploads };
      // A manual response has no run to discard them.
      uploads.discard();
      return body;
    } catch (error) {
      uploads.discard();
      throw error;
    }
  }

  function readTable(table: Table, length: number, services: Services): Promise<Body> {
    return holdsTables || length <= Math.min(HELD_TABLE, services.limits.body)
      ? tables.inMemory(table, services.limits).then((rows) => ({ value: rows, input: rows }))
      : stored(async (uploads) => ({ value: null, input: await tables.onDisk(table, uploads, services) }));
  }

  function readFiles(call: Call, header: string, kind: BodyKind, limits: Limits): Promise<Body> {
    const bytes = receiveChunks(call.body, limits);
    return stored(async (uploads) => {
      if (kind === 'multipart') {
        const { entries, files } = await readMultipart(bytes, header, fileParameters, uploads, limits);
        return { ...valid(readForm(entries)), files };
      }
      const path = await uploads.save('body', bytes);
      return { ...noBody, files: Object.fromEntries(fileParameters?.map((name) => [name, path]) ?? []) };
    });
  }

  return (call: Call, services: Services): Maybe<Body> => {
    const length = declaredLength(call);
    if (length === 0) return absent();
    const header = call.header('content-type') ?? '';
    const isUsual = header === 'application/json' && accepted[0] === header;
    const kind = isUsual ? 'json' : kindOfSent(essence(header));
    if ((call.header('content-encoding') ?? 'identity') !== 'identity')
      throw refusal(415, 'send the body without a Content-Encoding');
    const isFiles = kind === 'multipart' || kind === 'file';
    const limit = isFiles || (kind === 'table' && !holdsTables) ? 'upload' : 'body';
    const { limits } = services;
    if (length !== undefined && length > limits[limit]) throw tooLarge(limits, limit);
    if (isFiles) return readFiles(call, header, kind, limits);

    const decoder = decoderFor((isUsual ? undefined : charsetOf(header)) ?? encoding);
    // With `columns`, JSON is a table too.
    const format = (kind === 'table' || (kind === 'json' && declared.columns)) && formatOfMediaType(essence(header));
    if (format) return readTable({ call, format, encoding: decoder.encoding }, length ?? Infinity, services);
    return receive(call.body, limits, (bytes) => {
      if (bytes.length === 0) return absent();
      const text = decodeBody(bytes, decoder);
      if (kind === 'json') return validJson(text, limits);
      return valid(kind === 'form' ? readForm(new URLSearchParams(text)) : text);
    });
  };
}

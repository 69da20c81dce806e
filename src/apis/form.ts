import { pipeline } from 'node:stream/promises';
import type { Uploads } from '../pipeline/uploads.ts';
import { DataError, type FieldError, messageOf } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import { isRow, type Row, setField } from '../values/value.ts';
import { branches, fromText } from './from-text.ts';
import { badFields, refusal } from './problem-document.ts';
import { tooLarge } from './receive.ts';

export type FormEntries = Iterable<[name: string, text: string]>;

/** Makes one record of a form's fields, each in the type that the schema gives it. */
export function formReader(schema: Schema | undefined, schemas: SchemaSet): (entries: FormEntries) => Row {
  const declared = branches(schema, schemas).flatMap(({ properties }) =>
    isRow(properties) ? Object.entries(properties) : [],
  );
  const fields = new Map(declared.map(([name, property]) => [name, fromText(property, schemas)]));

  return (entries) => {
    const given = new Map<string, string[]>();
    for (const [name, text] of entries) if (!given.get(name)?.push(text)) given.set(name, [text]);
    const record: Row = {};
    const errors: FieldError[] = [];
    for (const [name, texts] of given) {
      const field = fields.get(name);
      const value = field ? field.convert(texts) : texts.length > 1 ? texts : texts[0];
      if (field && !field.isList && texts.length > 1)
        errors.push({ field: `body.${name}`, message: 'must be given once' });
      else if (value !== undefined) setField(record, name, value);
      // A browser sends an empty text for a box that was left blank.
      else if (texts.join('') !== '') errors.push({ field: `body.${name}`, message: `must be ${field?.expected}` });
    }
    if (errors.length > 0) throw badFields(errors);
    return record;
  };
}

const PARTS = 10_000;

export interface Multipart {
  /** A file stands here by its name. */
  entries: FormEntries;
  /** The path of each file, by the name of its part. */
  files: Row;
}

/** Reads a multipart body. Files stream to disk; `wanted` names the parts that may be files. */
export async function readMultipart(
  bytes: AsyncIterable<Uint8Array>,
  contentType: string,
  wanted: readonly string[] | undefined,
  uploads: Uploads,
  limits: Limits,
): Promise<Multipart> {
  const { default: busboy } = await import('busboy');
  const entries: [string, string][] = [];
  const files: Row = {};
  const saving = new Map<string, Promise<unknown>>();
  let held = 0;
  try {
    const parser = busboy({
      headers: { 'content-type': contentType },
      defParamCharset: 'utf8',
      limits: { fieldSize: limits.body + 1, parts: PARTS + 1 },
    });
    const stop = (error: Error) => parser.destroy(error);
    parser.on('partsLimit', () => stop(refusal(413, `the body has more than ${PARTS} parts`)));
    parser.on('field', (name = '', text) => {
      held += name.length + Buffer.byteLength(text);
      if (held > limits.body) stop(tooLarge(limits, 'body'));
      else entries.push([name, text]);
    });
    parser.on('file', (name = '', file, { filename }) => {
      // The parser reports the same error.
      file.on('error', () => {});
      const bad = (message: string) => stop(badFields([{ field: `body.${name}`, message }]));
      if (!filename) return void file.resume();
      if (wanted && !wanted.includes(name))
        return bad(`is not a file that this takes (${wanted.join(', ') || 'it takes none'})`);
      if (saving.has(name)) return bad('must be given once');
      entries.push([name, filename]);
      const saved = uploads.save(filename, file).then((path) => setField(files, name, path));
      saved.catch(stop);
      saving.set(name, saved);
    });
    await pipeline(bytes, parser);
  } catch (error) {
    // An error with a `syscall` is the disk's, and no fault of the caller.
    if (error instanceof DataError || (error instanceof Error && 'syscall' in error)) throw error;
    throw refusal(400, `the body is not valid multipart data: ${messageOf(error).toLowerCase()}`);
  }
  await Promise.all(saving.values());
  return { entries, files };
}

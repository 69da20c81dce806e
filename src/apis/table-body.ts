import { Readable } from 'node:stream';
import type { Format } from '../formats/format.ts';
import type { ReadOptions } from '../formats/options.ts';
import type { Services } from '../pipeline/services.ts';
import type { Uploads } from '../pipeline/uploads.ts';
import type { Limits } from '../values/limits.ts';
import type { Schema, SchemaSet } from '../values/schema.ts';
import type { Row } from '../values/value.ts';
import type { Call } from './call.ts';
import { itemsOf } from './from-text.ts';
import { asBodyFault, badFields } from './problem-document.ts';
import { receive, receiveChunks } from './receive.ts';

const LISTED_FAULTS = 100;

export interface Table {
  call: Call;
  format: Format;
  encoding: string;
}

/** Reads a body such as CSV as checked rows. It is received in full before its run starts, so the run's time is its own. */
export function tableReader(options: ReadOptions, schema: Schema | undefined, schemas: SchemaSet) {
  const rowSchema = itemsOf(schema, schemas) ?? schema;
  const validate = rowSchema === undefined ? undefined : schemas.validator(rowSchema);

  /** `open` waits for the first read, since a run that never starts would leave its file open. */
  async function* rows({ format, encoding }: Table, open: () => AsyncIterable<Uint8Array>, limits: Limits) {
    let count = 0;
    try {
      for await (const batch of format.read(open(), { ...options, encoding }, limits)) {
        if (batch.rejected?.[0]) throw batch.rejected[0].error;
        const errors = batch.rows.flatMap((row, index) => {
          const found = validate?.(row, `body[${count + index}]`) ?? [];
          return found.map(({ field, message }) => ({ field, message: `${message} (${batch.place(index)})` }));
        });
        if (errors.length > 0) throw badFields(errors.slice(0, LISTED_FAULTS));
        count += batch.rows.length;
        yield batch.rows;
      }
    } catch (error) {
      throw asBodyFault(error);
    }
  }

  return {
    async inMemory(table: Table, limits: Limits): Promise<Row[]> {
      const bytes = await receive(table.call.body, limits, (whole) => whole);
      const all: Row[] = [];
      for await (const batch of rows(table, () => Readable.from([bytes]), limits))
        for (const row of batch) all.push(row);
      return all;
    },
    async onDisk(table: Table, uploads: Uploads, { limits, files }: Services): Promise<AsyncIterable<Row[]>> {
      const path = await uploads.save('body', receiveChunks(table.call.body, limits));
      return rows(table, () => uploads.over(files).read(path), limits);
    },
  };
}

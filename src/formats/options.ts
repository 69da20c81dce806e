import * as z from 'zod';

/** The options of everything that reads records from bytes: `read`, `join` and request bodies. */
export const readOptions = {
  records: z.string().min(1).optional().describe('The path to the list of records inside a JSON document.'),
};

/** The options of everything that writes records: `write` and `respond`. */
export const writeOptions = {
  columns: z.array(z.string()).min(1).optional().describe('The fields to write, in this order.'),
};

export type ReadOptions = z.output<z.ZodObject<typeof readOptions>>;
export type WriteOptions = z.output<z.ZodObject<typeof writeOptions>>;

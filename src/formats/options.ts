import * as z from 'zod';
import { crsSpec } from '../values/geometry/crs.ts';

const columnType = z.enum(['string', 'number', 'integer', 'boolean', 'date', 'datetime', 'geometry']);
const delimiter = z.string().regex(/^[^"\r\n]$/, 'expected one character, such as ";" or "\\t" (in double quotes)');

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

/** The options of everything that reads records from bytes: `read`, `join` and request bodies. */
export const readOptions = {
  records: z
    .string()
    .min(1)
    .optional()
    .describe('The dotted path to the list of records in JSON, or to the repeated element in XML.'),
  columns: z
    .record(z.string(), columnType)
    .optional()
    .describe('The types of fields. A table must have these columns. Others stay as they are.'),
  encoding: z
    .string()
    .refine(isEncoding, 'expected an encoding such as utf-8, windows-1252 or utf-16le')
    .optional()
    .describe('The text encoding, such as `windows-1252` or `utf-16le`. By default, UTF-8.'),
  delimiter: delimiter
    .optional()
    .describe('The character between cells. By default, whichever of comma, semicolon, tab and bar the file uses.'),
  rowNumber: z
    .string()
    .min(1)
    .optional()
    .describe("A field to hold each record's position among the file's records, counted from 1."),
  header: z
    .union([z.int().positive(), z.literal(false)])
    .optional()
    .describe("The line of a table's header, or `false` if it has none. By default, it is looked for."),
  footer: z
    .enum(['skip', 'keep'])
    .optional()
    .describe(
      "Whether a table's totals and closing notes are left out, or are records. By default, doubtful ones are rejected.",
    ),
  decimal: z
    .enum(['.', ','])
    .optional()
    .describe('The decimal mark, which settles a number such as `1,234`. By default, the other numbers show it.'),
  dateOrder: z
    .enum(['dmy', 'mdy', 'ymd'])
    .optional()
    .describe('The order of day, month and year in a date such as `03/04/2027`. By default, the other dates show it.'),
  firstYear: z
    .int()
    .min(1000)
    .max(9900)
    .optional()
    .describe('The earliest year that two digits may mean: with 1950, `50` is 1950 and `49` is 2049.'),
  sheet: z
    .union([z.string().min(1), z.int().positive()])
    .optional()
    .describe("A workbook's sheet, by name or counted from 1. By default, the first that is not hidden."),
  layer: z
    .string()
    .min(1)
    .optional()
    .describe('The layer to read, if a GeoPackage or a zip of shapefiles has several.'),
  crs: crsSpec.optional().describe("The geometry's coordinate system. By default, what the file says, or else WGS84."),
};

/** The options that say how to type fields, which every format takes. */
export const typingOptions = ['columns', 'decimal', 'dateOrder', 'firstYear', 'crs'] as const;

/** The options of everything that writes records: `write` and `respond`. */
export const writeOptions = {
  columns: z.array(z.string()).min(1).optional().describe('The fields to write, in this order.'),
  delimiter: delimiter.optional().describe('The character between cells. By default, a comma in CSV and a tab in TSV.'),
  keepFormulas: z
    .boolean()
    .optional()
    .describe('Writes text such as `=A1+B1` unchanged, so that a spreadsheet runs it. Only for data that you trust.'),
  sheet: z
    .string()
    .regex(/^(?!')[^\\/?*:[\]\p{Cc}]{1,31}(?<!')$/u, 'expected at most 31 characters, and none of \\ / ? * : [ ]')
    .optional()
    .describe('The name of the sheet in a workbook. Default: `Sheet1`.'),
  records: z
    .string()
    .regex(/^[^./]+(?:[./][^./]+)+$/, 'expected a root and a repeated element, such as orders.order')
    .optional()
    .describe('The dotted path from the root of an XML document to each record. Default: `records.record`.'),
};

export type ColumnType = z.output<typeof columnType>;
export type ReadOptions = z.output<z.ZodObject<typeof readOptions>>;
export type WriteOptions = z.output<z.ZodObject<typeof writeOptions>>;

import * as z from 'zod';
import { unknown } from '../source/suggest.ts';
import { invalid } from '../values/data-error.ts';
import { csv } from './csv.ts';
import type { Format } from './format.ts';
import { geojson } from './geojson.ts';
import { geopackage } from './geopackage.ts';
import { gzipped } from './gzip.ts';
import { json } from './json.ts';
import { ndjson } from './ndjson.ts';
import { parquet } from './parquet.ts';
import { shapefile } from './shapefile.ts';
import { tsv } from './tsv.ts';
import { xlsx } from './xlsx.ts';
import { xml } from './xml.ts';

export const formats: readonly Format[] = [json, ndjson, csv, tsv, xlsx, xml, geojson, shapefile, geopackage, parquet];

const names = formats.map(({ name }) => name);

export const formatName = z.enum(names);

export function formatNamed(name: string): Format {
  const format = formats.find((format) => format.name === name);
  if (!format) throw invalid(unknown('format', name, names));
  return format;
}

/** The format called `name`, or else that of the extension. Either way, a path that ends in `.gz` is in gzip. */
export function formatOfPath(path: string, name?: string): Format | undefined {
  const lower = path.toLowerCase();
  const inner = lower.replace(/\.gz$/, '');
  const format =
    name === undefined
      ? formats.find(({ extensions }) => extensions.some((extension) => inner.endsWith(extension)))
      : formatNamed(name);
  return format && inner !== lower ? gzipped(format) : format;
}

/** The formats that an `Accept` header may choose from. A browser lists XML after HTML, and is better served by JSON. */
export function negotiableFormats(accept: string): readonly Format[] {
  const isBrowser = /text\/html/i.test(accept);
  return formats.filter((format) => !format.readOnly && !(isBrowser && format === xml));
}

/** `type` is in lower case, without parameters. */
export function formatOfMediaType(type: string): Format | undefined {
  return formats.find(({ mediaTypes }) => mediaTypes.includes(type)) ?? (type.endsWith('+json') ? json : undefined);
}

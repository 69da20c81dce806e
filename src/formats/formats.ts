import * as z from 'zod';
import { unknown } from '../source/suggest.ts';
import { invalid } from '../values/data-error.ts';
import { csv } from './csv.ts';
import type { Format } from './format.ts';
import { json } from './json.ts';
import { ndjson } from './ndjson.ts';
import { tsv } from './tsv.ts';

export const formats: readonly Format[] = [json, ndjson, csv, tsv];

const names = formats.map(({ name }) => name);

export const formatName = z.enum(names);

export function formatNamed(name: string): Format {
  const format = formats.find((format) => format.name === name);
  if (!format) throw invalid(unknown('format', name, names));
  return format;
}

export function formatOfPath(path: string): Format | undefined {
  const lower = path.toLowerCase();
  return formats.find(({ extensions }) => extensions.some((extension) => lower.endsWith(extension)));
}

/** `type` is in lower case, without parameters. */
export function formatOfMediaType(type: string): Format | undefined {
  return formats.find(({ mediaTypes }) => mediaTypes.includes(type)) ?? (type.endsWith('+json') ? json : undefined);
}

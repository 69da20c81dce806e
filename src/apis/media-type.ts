import { formatOfMediaType } from '../formats/formats.ts';
import { json } from '../formats/json.ts';

/** A media type without its parameters, in lower case. */
export const essence = (contentType: string) => (contentType.split(';', 1)[0] ?? '').trim().toLowerCase();

export const charsetOf = (contentType: string) => /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1];

export type BodyKind = 'json' | 'form' | 'multipart' | 'table' | 'text' | 'file';

export function kindOf(type: string): BodyKind {
  const format = formatOfMediaType(type);
  if (format) return format === json ? 'json' : 'table';
  if (type === 'application/x-www-form-urlencoded') return 'form';
  if (type === 'multipart/form-data') return 'multipart';
  return type.startsWith('text/') || /[/+](?:xml|yaml)$/.test(type) ? 'text' : 'file';
}

/** Whether a declared type, which may be a range such as `image/*`, takes a body of this one. */
export function accepts(range: string, type: string): boolean {
  if (range === type || range === '*/*') return true;
  return range.endsWith('/*')
    ? type.startsWith(range.slice(0, -1))
    : range === 'application/json' && type.endsWith('+json');
}

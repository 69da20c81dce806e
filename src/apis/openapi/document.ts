import { STATUS_CODES } from 'node:http';
import { getField, isRow, type Row, type Value } from '../../values/value.ts';

// What export and import both know about an OpenAPI document.

/** The keys that lead from the document's root to a value. */
export type Place = readonly (string | number)[];

/** Marks what the server adds to every export. Import leaves it out, so it never piles up. */
export const GENERATED = 'x-millrace-generated';

/** Holds the declared responses of an async endpoint, which its result URL gives. */
export const RESULTS = 'x-millrace-results';

/** Settings that OpenAPI has no field for travel under this prefix. */
export const SETTING = 'x-millrace-';

/** How a template spells the text `${{`. */
export const LITERAL_BRACES = "${{ '${{' }}";

export const JSON_TYPE = 'application/json';

/** OpenAPI requires a description of each response. */
export function usualDescription(status: string): string {
  return STATUS_CODES[status] ?? (status === 'default' ? 'Any other answer' : `Status ${status}`);
}

export function pointerTo(place: Place): string {
  const escaped = place.map((key) => encodeURIComponent(String(key).replaceAll('~', '~0').replaceAll('/', '~1')));
  return ['#', ...escaped].join('/');
}

/** The map without its undefined fields. */
export function present(fields: Record<string, Value | undefined>): Row {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])),
  );
}

export function unlessEmpty<T extends Row | Value[]>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

export function child(value: Value | undefined, key: string | number): Value | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isRow(value) && Object.hasOwn(value, key) ? getField(value, String(key)) : undefined;
}

import { toJson } from '../../values/json.ts';
import type { Value } from '../../values/value.ts';

/** A value as a piece of text: null is empty, and a list or an object is JSON. */
export function toText(value: Value): string {
  if (typeof value === 'string') return value;
  if (value === null) return '';
  return typeof value === 'object' ? toJson(value) : String(value);
}

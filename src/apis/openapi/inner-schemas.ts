import { innerSchemas } from '../../pipeline/schemas.ts';
import { Cursor } from '../../source/cursor.ts';
import { copyRow, isRow, type Row, setField, type Value } from '../../values/value.ts';
import { child, type Place } from './document.ts';

/** For a cursor over a value that stands in no file. */
export const nowhere = { locate: () => ({ file: '', line: 1, column: 1, source: '' }) };

/** A copy with each schema directly inside it replaced. Data, such as `enum` and `example`, is never visited. */
export function mapInner(schema: Row, change: (inner: Value, place: Place) => Value): Row {
  const copy = copyRow(schema);
  for (const inner of innerSchemas(new Cursor(nowhere, schema, []))) {
    const path = inner.path.map(String);
    const [keyword = '', key] = path;
    const held = child(schema, keyword) ?? null;
    if (key === undefined) {
      copy[keyword] = change(held, path);
      continue;
    }
    if (copy[keyword] === held) copy[keyword] = Array.isArray(held) ? [...held] : copyRow(isRow(held) ? held : {});
    const holder = copy[keyword];
    const changed = change(child(held, key) ?? null, path);
    if (Array.isArray(holder)) holder[Number(key)] = changed;
    else if (isRow(holder)) setField(holder, String(key), changed);
  }
  return copy;
}

import type { Row, Value } from '../../values/value.ts';
import type { TypedColumn } from './typed-column.ts';

export interface Field {
  name: string;
  /** A column with no name is a field only where it has something in it: spreadsheets leave many that are empty. */
  optional: boolean;
  typed: TypedColumn | undefined;
  /** `columns` asks for its text, whatever the cells hold. */
  isText: boolean;
}

/** Makes a record from a row's cells, or gives `undefined` if a typed cell is bad. */
export type RecordBuilder = (cells: readonly string[], values?: readonly Value[]) => Row | undefined;

/** One object literal gives every record the same shape, at a fraction of the cost of setting fields by name. */
export function compileBuilder(fields: readonly Field[], hasValues: boolean): RecordBuilder {
  const checks: string[] = [];
  const entries: string[] = [];
  for (const [i, { name, optional, typed, isText }] of fields.entries()) {
    // A name reaches the code only as a JSON string. Written plainly, `__proto__` would set the prototype.
    const key = name === '__proto__' ? '["__proto__"]' : JSON.stringify(name);
    const plain = !hasValues ? `cells[${i}]` : isText ? `cells[${i}] || null` : `values[${i}]`;
    if (typed) {
      const read = hasValues ? `readValue(values[${i}] ?? null)` : `read(cells[${i}] ?? '')`;
      checks.push(`const v${i} = typed[${i}].${read}; if (v${i} === undefined) return;`);
      entries.push(`${key}: v${i}`);
    } else entries.push(optional ? `...(cells[${i}] ? { ${key}: ${plain} } : null)` : `${key}: ${plain}`);
  }
  const source = `return (cells, values) => { ${checks.join('\n')} return { ${entries.join(', ')} }; };`;
  return new Function('typed', source)(fields.map(({ typed }) => typed));
}

import type { Row } from '../../values/value.ts';
import type { TypedColumn } from './typed-column.ts';

export interface Field {
  name: string;
  /** A column with no name is a field only where it has something in it: spreadsheets leave many that are empty. */
  optional: boolean;
  typed: TypedColumn | undefined;
}

/** Makes a record from a row's cells, or gives `undefined` if a typed cell is bad. */
export type RecordBuilder = (cells: readonly string[]) => Row | undefined;

/** One object literal gives every record the same shape, at a fraction of the cost of setting fields by name. */
export function compileBuilder(fields: readonly Field[]): RecordBuilder {
  const checks: string[] = [];
  const entries: string[] = [];
  for (const [i, { name, optional, typed }] of fields.entries()) {
    // A name reaches the code only as a JSON string. Written plainly, `__proto__` would set the prototype.
    const key = name === '__proto__' ? '["__proto__"]' : JSON.stringify(name);
    if (typed) {
      checks.push(`const v${i} = typed[${i}].read(cells[${i}] ?? ''); if (v${i} === undefined) return;`);
      entries.push(`${key}: v${i}`);
    } else entries.push(optional ? `...(cells[${i}] ? { ${key}: cells[${i}] } : null)` : `${key}: cells[${i}]`);
  }
  const source = `return (cells) => { ${checks.join('\n')} return { ${entries.join(', ')} }; };`;
  return new Function('typed', source)(fields.map(({ typed }) => typed));
}

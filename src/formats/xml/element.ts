import { type Row, setField, type Value } from '../../values/value.ts';
import { fromHexEscapes } from './escapes.ts';
import { type Attributes, localName } from './scan.ts';

/** An element that is being read, and the value that it becomes. */
export class Element {
  text = '';
  readonly #attributes: Attributes;
  #children: Map<string, Value[]> | undefined;

  constructor(attributes: Attributes) {
    this.#attributes = attributes;
  }

  add(name: string, value: Value): void {
    this.#children ??= new Map();
    if (!this.#children.get(name)?.push(value)) this.#children.set(name, [value]);
  }

  value(): Value {
    const attributes = Object.keys(this.#attributes).filter((name) => !/^(?:xmlns(?::|$)|xsi:)/.test(name));
    if (!this.#children && attributes.length === 0) {
      return this.text === '' && /^(?:true|1)$/.test(this.#attributes['xsi:nil'] ?? '') ? null : this.text;
    }
    const fields: Row = {};
    const names = [...(this.#children?.keys() ?? [])];
    for (const [name, values] of this.#children ?? []) {
      setField(fields, fieldName(name, names), values.length === 1 ? (values[0] ?? null) : values);
    }
    const text = this.text.trim();
    if (text !== '') fields[Object.hasOwn(fields, 'value') ? '#text' : 'value'] = this.#children ? text : this.text;
    if (attributes.length === 0) return fields;

    const row: Row = {};
    for (const name of attributes) {
      const field = fieldName(name, attributes);
      setField(row, Object.hasOwn(fields, field) ? `@${field}` : field, this.#attributes[name] ?? '');
    }
    for (const name in fields) setField(row, name, fields[name] ?? null);
    return row;
  }
}

/** Beyond this many names in one element, prefixes stay, since comparing them all would take too long. */
const COMPARED = 1000;

/** A name loses its prefix, unless that is all that tells it from a neighbour. */
function fieldName(name: string, neighbours: readonly string[]): string {
  const local = localName(name);
  const needsPrefix =
    local !== name &&
    (neighbours.length > COMPARED || neighbours.some((other) => other !== name && localName(other) === local));
  return fromHexEscapes(needsPrefix ? name : local);
}

import type { Cursor } from '../../../source/cursor.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';
import { GENERATED, present, unlessEmpty } from '../document.ts';
import { mapInner } from '../inner-schemas.ts';
import { freeName } from '../operation-id.ts';
import { orNull } from './dialects.ts';
import { dataAt, type Foreign, isTrue, LONGEST_CHAIN } from './foreign.ts';
import { soundKeywords } from './keywords.ts';

const structural = /^(?:components|schemas?|definitions|\$defs|properties|paths|content|responses|\w+\/.+)$/;

function validName(written: string): string {
  const plain = written.normalize('NFD').replace(/\p{M}/gu, '');
  const name = /^[\w.-]+$/.test(plain) ? plain : (plain.match(/[\w.-]+/g) ?? []).join('_');
  return /[A-Za-z0-9]/.test(name) && !(name in Object.prototype) ? name : `Schema${name}`;
}

/** Converts schemas. Whatever one refers to, however deep it lies, becomes a named schema of the API. */
export class Schemas {
  readonly #foreign: Foreign;
  readonly #home: Cursor;
  /** By the place in the document. */
  readonly #named = new Map<string, { name: string; at: Cursor }>();
  readonly #taken = new Set<string>();

  constructor(foreign: Foreign) {
    this.#foreign = foreign;
    this.#home = foreign.isSwagger ? foreign.root.at('definitions') : foreign.root.at('components', 'schemas');
    const declared = this.#home.entries().filter(([, at]) => at.at(GENERATED).value !== true);
    // Names that are valid as they stand have the first claim.
    for (const [written] of declared) if (validName(written) === written) this.#taken.add(written);
    for (const [written, at] of declared) {
      const name = validName(written) === written ? written : this.#claim(written);
      if (name !== written) foreign.lose('name', at, name);
      this.#named.set(at.path.join('\n'), { name, at });
    }
  }

  convert(at: Cursor): Row | boolean {
    const written = dataAt(at);
    if (typeof written === 'boolean') return written;
    if (!isRow(written)) {
      if (written !== undefined && written !== null) this.#foreign.lose('malformed', at);
      return {};
    }
    const level = soundKeywords(written, at, this.#foreign);
    const schema = mapInner(level, (inner, place) => this.convert(at.at(...place).holding(inner)));
    if (typeof schema.$ref === 'string') {
      const name = this.#nameOf(schema.$ref, at.at('$ref'));
      if (name === undefined) delete schema.$ref;
      else schema.$ref = name;
    }
    if (isRow(schema.discriminator))
      schema.discriminator = this.#discriminator(at.at('discriminator'), schema.discriminator);
    return isTrue(at.at('nullable')) || isTrue(at.at('x-nullable')) ? orNull(schema) : schema;
  }

  /** As a body or a response takes it: a name for a lone reference, and nothing for a schema that says nothing. */
  brief(at: Cursor): Value | undefined {
    const schema = this.convert(at);
    if (!isRow(schema)) return schema ? undefined : schema;
    return Object.keys(schema).length === 1 && schema.$ref !== undefined ? schema.$ref : unlessEmpty(schema);
  }

  /** Call it last, since converting any other schema may add to them. */
  named(): Record<string, Row | boolean> {
    const converted: [string, Row | boolean][] = [];
    for (const { name, at } of this.#named.values()) converted.push([name, this.convert(at)]);
    return Object.fromEntries(converted);
  }

  #nameOf(reference: string, from: Cursor): string | undefined {
    const target = this.#foreign.target(reference, from) ?? this.#home.at(reference);
    // Validating against references that only lead to one another would never end.
    const isCircle = this.#foreign.chain(target).length > LONGEST_CHAIN;
    if (target.value === undefined || isCircle) return this.#foreign.lose('reference', from, reference);
    const key = target.path.join('\n');
    const words = target.path.map(String).filter((word) => !structural.test(word));
    const entry = this.#named.get(key) ?? { name: this.#claim(words.join('.')), at: target };
    this.#named.set(key, entry);
    return entry.name;
  }

  #claim(written: string): string {
    const name = freeName(validName(written), this.#taken);
    this.#taken.add(name);
    return name;
  }

  #discriminator(at: Cursor, { propertyName }: Row): Row {
    this.#foreign.loseOthers(at, 'propertyName mapping');
    const entries = at.at('mapping').entries();
    const mapping = present(Object.fromEntries(entries.map(([key, to]) => [key, this.#nameOf(String(to.value), to)])));
    return present({ propertyName, mapping: unlessEmpty(mapping) });
  }
}

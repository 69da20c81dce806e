import type { SchemaSet } from '../../../values/schema.ts';
import { getField, isRow, type Row, type Value } from '../../../values/value.ts';
import { GENERATED, type Place, pointerTo, present, unlessEmpty } from '../document.ts';
import { mapInner } from '../inner-schemas.ts';
import { freeName } from '../operation-id.ts';
import { ownSchemas } from './own-parts.ts';

const home = (name: string) => ['components', 'schemas', name];

/** Gathers what the operations of one document refer to. */
export class Components {
  readonly #definitions: SchemaSet['definitions'];
  readonly #used = new Set<string>();
  readonly #own = new Map<string, Row>();
  readonly #responses = new Map<string, Row>();

  constructor({ definitions }: SchemaSet) {
    this.#definitions = definitions;
  }

  /** The schema as it must read at `root`, since OpenAPI resolves every pointer from the top of the document. */
  schema(schema: Value, root: Place): Value {
    // Below an `$id`, references are relative to it in both notations.
    if (!isRow(schema) || schema.$id !== undefined) return schema;
    const copy = mapInner(schema, (inner) => this.schema(inner, root));
    const { $ref, discriminator } = schema;
    if (typeof $ref === 'string') copy.$ref = this.#reference($ref, root);
    if (isRow(discriminator) && isRow(discriminator.mapping)) {
      const mapping = Object.entries(discriminator.mapping).map(([key, to]) => [
        key,
        this.#reference(String(to), root),
      ]);
      copy.discriminator = { ...discriminator, mapping: Object.fromEntries(mapping) };
    }
    return copy;
  }

  #reference(target: string, root: Place): string {
    const [name = '', fragment = ''] = target.split('#');
    if (name !== '' && !Object.hasOwn(this.#definitions, name)) {
      for (const [known, schema] of Object.entries(this.#definitions)) {
        if (isRow(schema) && schema.$id === name) this.#used.add(known);
      }
      return target;
    }
    if (name !== '') this.#used.add(name);
    const isAnchor = /^[^/]/.test(fragment);
    return isAnchor ? `#${fragment}` : pointerTo(name === '' ? root : home(name)) + fragment;
  }

  /** A reference to one of the server's own schemas, under a name that the API does not use. */
  ownSchema(kind: keyof typeof ownSchemas): Row {
    const name = freeName(kind, { has: (candidate) => Object.hasOwn(this.#definitions, candidate) });
    this.#own.set(name, { ...ownSchemas[kind], [GENERATED]: true });
    return { $ref: pointerTo(home(name)) };
  }

  ownResponse(name: string, response: Row): Row {
    this.#responses.set(name, { ...response, [GENERATED]: true });
    return { $ref: pointerTo(['components', 'responses', name]) };
  }

  /** With every named schema, or only those that the operations reach. */
  gathered(which: 'all' | 'used'): Row {
    const names = Object.keys(this.#definitions);
    if (which === 'all') for (const name of names) this.#used.add(name);
    const written = new Map<string, Value>();
    // Writing one may add others to the set.
    for (const name of this.#used) written.set(name, this.schema(getField(this.#definitions, name), home(name)));
    const declared = names.flatMap((name) => (written.has(name) ? [[name, written.get(name)]] : []));
    return present({
      schemas: unlessEmpty(Object.fromEntries([...declared, ...this.#own])),
      responses: unlessEmpty(Object.fromEntries(this.#responses)),
    });
  }
}

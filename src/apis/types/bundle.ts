import { unescape as unescapeUri } from 'node:querystring';
import { toJson } from '../../values/json.ts';
import type { Schema, SchemaSet } from '../../values/schema.ts';
import { isRow, type Row, type Value } from '../../values/value.ts';
import { child } from '../openapi/document.ts';
import { mapInner } from '../openapi/inner-schemas.ts';
import { uniqueNames } from './unique-names.ts';

export const DEFINITIONS = '#/$defs/';

/** Never fetched. It only lets `URL` resolve names, pointers and `$id`s against each other. */
const ROOT = 'schemas://api/';
const structural = ['$ref', '$id', '$schema', '$anchor', '$dynamicAnchor', '$dynamicRef', '$defs', 'definitions'];

/** A copy in which no two places share an object. Its large integers are rounded, as the validator rounds them. */
function plain(schema: Schema): Schema {
  return JSON.parse(toJson(schema));
}

/** Makes schemas self-contained: every kind of reference becomes `#/$defs/<name>`, an entry of `definitions`. */
export class Bundle {
  /** What the added schemas refer to, directly or not. */
  readonly definitions = new Map<string, Schema>();
  readonly #set: SchemaSet;
  readonly #byUri = new Map<string, Value>();
  readonly #bases = new Map<Row, string>();
  readonly #names = new Map<Value, string>();
  readonly #uniqueName: (wanted: string) => string;
  readonly #loaded = new Set<string>();
  #added = 0;

  constructor(set: SchemaSet) {
    this.#set = set;
    this.#uniqueName = uniqueNames(Object.keys(set.definitions));
  }

  add(schema: Schema): Schema {
    const source = plain(schema);
    this.#index(source, `${ROOT}~${this.#added++}`, true);
    const copy = this.#copy(source);
    // Iterating a map also visits what is added meanwhile, so a long chain of references needs no deep stack.
    for (const [target, name] of this.#names) {
      if (!this.definitions.has(name)) this.definitions.set(name, this.#copy(target));
    }
    return copy;
  }

  #index(schema: Value, outer: string, isDocument = false): void {
    if (isDocument) this.#byUri.set(outer, schema);
    if (!isRow(schema)) return;
    const id = typeof schema.$id === 'string' ? URL.parse(schema.$id, outer)?.href.replace(/#.*/, '') : undefined;
    const base = id ?? outer;
    if (id) this.#byUri.set(id, schema);
    this.#bases.set(schema, base);
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor === 'string') this.#byUri.set(`${base}#${anchor}`, schema);
    }
    mapInner(schema, (inner) => {
      this.#index(inner, base);
      return inner;
    });
  }

  #load(name: string): void {
    const schema = this.#set.definitions[name];
    if (schema === undefined || this.#loaded.has(name)) return;
    this.#loaded.add(name);
    this.#index(plain(schema), ROOT + name, true);
  }

  #resolve(reference: string, base: string | undefined): { target: Value; wanted: string; isNamed: boolean } {
    const [document = '', fragment = ''] = reference.split('#');
    const isName = Object.hasOwn(this.#set.definitions, document);
    const uri = isName ? ROOT + document : (URL.parse(document, base)?.href ?? document);
    if (isName) this.#load(document);
    else if (!this.#byUri.has(uri)) for (const name of Object.keys(this.#set.definitions)) this.#load(name);
    const isPointer = fragment === '' || fragment.startsWith('/');
    const steps = isPointer ? fragment.split('/').slice(1).map(unescapeStep) : [];
    const start = this.#byUri.get(isPointer ? uri : `${uri}#${fragment}`) ?? true;
    const target = steps.reduce<Value | undefined>(child, start) ?? true;
    const owner = [...this.#loaded].find((name) => isRow(target) && this.#byUri.get(ROOT + name) === target);
    const wanted = `${uri.replace(/^.*\/|~\d+$/g, '')} ${isPointer ? (steps.at(-1) ?? '') : fragment}`.trim();
    return { target, wanted: owner ?? (wanted.replace(/[^\w.-]+/g, '_') || 'Self'), isNamed: owner !== undefined };
  }

  #copy(source: Value): Schema {
    if (!isRow(source)) return source !== false;
    const own = Object.fromEntries(Object.entries(source).filter(([keyword]) => !structural.includes(keyword)));
    const copy = mapInner(own, (inner) => this.#copy(inner));
    const reference = source.$ref ?? source.$dynamicRef;
    if (typeof reference !== 'string') return copy;
    const { target, wanted, isNamed } = this.#resolve(reference, this.#bases.get(source));
    if (!isRow(target)) return target !== false && copy;
    const name = this.#names.get(target) ?? (isNamed ? wanted : this.#uniqueName(wanted));
    this.#names.set(target, name);
    return { $ref: DEFINITIONS + name, ...copy };
  }
}

function unescapeStep(step: string): string {
  return unescapeUri(step).replaceAll('~1', '/').replaceAll('~0', '~');
}

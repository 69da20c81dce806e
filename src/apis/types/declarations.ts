import { compile, type Options } from 'json-schema-to-typescript';
import type { SchemaSet } from '../../values/schema.ts';
import { getField } from '../../values/value.ts';
import type { Api } from '../api.ts';
import { Bundle } from './bundle.ts';
import { toOlderDraft } from './older-draft.ts';
import { uniqueNames } from './unique-names.ts';

const options: Partial<Options> = {
  bannerComment: '',
  // An index signature on every type would let a misspelled field compile.
  additionalProperties: false,
  $refOptions: { resolve: { external: false, file: false, http: false } },
  style: { singleQuote: true, bracketSpacing: true },
};

/** In the form that the generator gives to a name, so that it leaves this one alone. */
function identifier(name: string): string {
  const capital = (letter: string) => letter.toUpperCase();
  const words = name.replace(/(?<![a-zA-Z])[a-z]/g, capital).replace(/[^a-zA-Z\d]/g, '');
  return /^[A-Z]/.test(words) ? words : `Schema${words}`;
}

/** A name that is an identifier already keeps it, whatever others would be spelled the same. */
function identifiers(names: readonly string[]): (name: string) => string {
  const exact = new Set(names.filter((name) => identifier(name) === name));
  const unique = uniqueNames(exact);
  const given = new Map(names.map((name) => [name, exact.has(name) ? name : unique(identifier(name))]));
  return (name) => given.get(name) ?? 'unknown';
}

/** An exported type for each named schema, and for each part of one that is referred to. */
export async function declareSchemas(set: SchemaSet): Promise<string> {
  const bundle = new Bundle(set);
  const named = Object.keys(set.definitions);
  for (const name of named) bundle.add({ $ref: name });
  const names = [...new Set([...named, ...bundle.definitions.keys()])];
  const typeName = identifiers(names);
  const declarations: string[] = [];
  for (const name of names) {
    const schema = bundle.definitions.get(name) ?? getField(set.definitions, name) !== false;
    declarations.push((await compile(toOlderDraft(schema, typeName), typeName(name), options)).trim());
  }
  return declarations.join('\n\n');
}

/** Each API's types stand in a namespace of their own, so that two APIs may use one name. */
export async function declareApis(apis: readonly Api[]): Promise<string> {
  const nameOf = identifiers(apis.map(({ namespace }) => namespace));
  const blocks: string[] = [];
  for (const { namespace, schemas } of apis) {
    const types = await declareSchemas(schemas);
    if (types) blocks.push(`export namespace ${nameOf(namespace)} {\n${types.replace(/^(?=.)/gm, '  ')}\n}`);
  }
  return blocks.join('\n\n');
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { editorSchema, type FileKind, fileSpecs } from '../project/editor-schemas.ts';
import { unknown } from '../source/suggest.ts';
import { Failure, type Globals, print, tell } from './command.ts';

const isKind = (name: string): name is FileKind => Object.hasOwn(fileSpecs, name);

export function schema(options: Globals & { out?: string }, only: string | undefined): void {
  const kinds = (only === undefined ? Object.keys(fileSpecs) : [only]).filter(isKind);
  if (kinds.length === 0) throw new Failure(unknown('kind', String(only), Object.keys(fileSpecs)), { exitCode: 2 });
  const schemas = Object.fromEntries(kinds.map((kind) => [kind, editorSchema(kind)]));
  if (options.out === undefined) {
    print(JSON.stringify(only === undefined ? schemas : schemas[only], null, 2));
    return;
  }
  const folder = resolve(options.directory, options.out);
  mkdirSync(folder, { recursive: true });
  for (const kind of kinds) writeFileSync(join(folder, `${kind}.json`), `${JSON.stringify(schemas[kind], null, 2)}\n`);
  tell(`wrote ${kinds.map((kind) => join(options.out ?? '', `${kind}.json`)).join(', ')}`);
}

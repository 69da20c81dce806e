import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { editorSchema, fileKinds, schemaFile } from '../project/editor-schemas.ts';
import { unknown } from '../source/suggest.ts';
import { reasonOf } from '../values/data-error.ts';
import { Failure, type Globals, print, tell } from './command.ts';

export function schema({ directory, out }: Globals & { out?: string }, only: string | undefined): void {
  const kinds = fileKinds.filter(({ name }) => only === undefined || name === only);
  const names = fileKinds.map(({ name }) => name);
  if (kinds.length === 0) throw new Failure(unknown('kind', String(only), names), { exitCode: 2 });
  if (out === undefined) {
    const schemas = Object.fromEntries(kinds.map((kind) => [kind.name, editorSchema(kind)]));
    print(JSON.stringify(only === undefined ? schemas : schemas[only], null, 2));
    return;
  }
  const files = kinds.map(schemaFile);
  try {
    mkdirSync(resolve(directory, out), { recursive: true });
    for (const [name, text] of files) writeFileSync(resolve(directory, out, name), text);
  } catch (error) {
    throw new Failure(`cannot write into ${out}: ${reasonOf(error)}`);
  }
  tell(`wrote ${files.map(([name]) => join(out, name)).join(', ')}`);
}

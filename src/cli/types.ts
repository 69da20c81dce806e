import { declareApis, declareSchemas } from '../apis/types/declarations.ts';
import { unknown } from '../source/suggest.ts';
import { Failure, type Globals, print } from './command.ts';
import { loadRevision } from './project.ts';

const BANNER = '// Written by `millrace types`. Change the schemas under apis/, and run it again.';

export async function types(options: Globals, namespace: string | undefined): Promise<void> {
  const { apis } = loadRevision(options);
  const api = namespace === undefined ? undefined : apis.get(namespace);
  if (namespace !== undefined && !api) throw new Failure(unknown('namespace', namespace, apis.keys()));
  const declarations = await (api ? declareSchemas(api.schemas) : declareApis([...apis.values()]));
  print(`${BANNER}\n\n${declarations || 'export {};'}`);
}

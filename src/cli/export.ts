import { stringify } from 'lossless-json';
import { exportApi } from '../apis/openapi/export.ts';
import { urlOf } from '../runtime/services.ts';
import { resolveSettings } from '../runtime/settings.ts';
import { isError } from '../source/problem.ts';
import { unknown } from '../source/suggest.ts';
import { Failure, type Globals, print } from './command.ts';
import { loadRevision } from './project.ts';

export function exportSpec(options: Globals, namespace: string): void {
  const { apis, config, root } = loadRevision(options);
  const api = apis.get(namespace);
  if (!api) throw new Failure(unknown('namespace', namespace, apis.keys()));
  // A missing secret is only a warning.
  const { settings, problems } = resolveSettings(config, root, process.env);
  if (!settings) throw new Failure('the settings have errors', { problems: problems.filter(isError) });
  const { url, host, port } = settings.server;
  print(stringify(exportApi(api, { serverUrl: url ?? urlOf(host, port) }), null, 2) ?? '');
}

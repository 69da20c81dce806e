import type { Api } from '../../apis/api.ts';
import { lastChanges } from '../../project/last-change.ts';
import type { Revision } from '../../project/revision.ts';
import { type ApiFilter, reportApi, selectApis, unusedWorkspaces } from '../../project/status.ts';
import { unknown } from '../../source/suggest.ts';
import type { ApiLog } from '../api-log.ts';
import { type LogQuery, readApiLog } from '../api-log-reader.ts';
import { type Context, notFound, operation } from './operation.ts';

function findApi({ apis }: Revision, namespace: string): Api {
  const api = apis.get(namespace);
  if (!api) throw notFound(unknown('API', namespace, apis.keys()));
  return api;
}

/** Without the dates of last change, which take a walk through git's history. */
export const listApis = operation('viewer', ({ runtime: { revision } }: Context, filter: ApiFilter) => ({
  apis: selectApis(revision.apis.values(), filter).map((api) => reportApi(api)),
  unusedWorkspaces: unusedWorkspaces(revision),
}));

export const showApi = operation('viewer', async ({ runtime: { revision } }: Context, namespace: string) => {
  const api = findApi(revision, namespace);
  return reportApi(api, await lastChanges({ root: revision.root, files: revision.files, problems: [] }, [api]));
});

/** `endpoint` is a key such as `GET /items/{code}`. */
export const purgeCache = operation('operator', ({ runtime }: Context, namespace: string, endpoint?: string) => {
  const keys = findApi(runtime.revision, namespace).endpoints.map(({ key }) => key);
  if (endpoint !== undefined && !keys.includes(endpoint)) throw notFound(unknown('endpoint', endpoint, keys));
  runtime.cache.purge(namespace, endpoint);
});

/** Paths and messages may hold parameters, so it is not for a viewer. The lines of a removed API can still be read. */
export const readLog = operation(
  'operator',
  ({ server }: Pick<Context, 'user'> & { server: { apiLog: Pick<ApiLog, 'folder'> } }, query: LogQuery) =>
    readApiLog(server.apiLog.folder, query),
);

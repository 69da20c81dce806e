import { logFolder } from '../management/api-log.ts';
import { readLog } from '../management/operations/apis.ts';
import { listJobs, readJobLog } from '../management/operations/history.ts';
import { newestFirst, toJob, toJobLog } from '../management/rest/job-shapes.ts';
import { builtFile } from '../runtime/built-file.ts';
import { openStore, StoreRefusal } from '../store/open.ts';
import { Failure } from './command.ts';
import type { History } from './history.ts';

/** For when no server runs. Whoever can open the store's files can read all that is in them. */
export async function storedHistory(folder: string): Promise<History> {
  const store = await openStore(folder, { worker: builtFile('store-worker'), exclusive: false }).catch((error) =>
    Promise.reject(error instanceof StoreRefusal ? new Failure(error.message) : error),
  );
  const context = {
    user: { name: 'local', roles: ['operator'] },
    store,
    server: { apiLog: { folder: logFolder(folder) } },
  };
  return {
    isLive: false,
    async jobs(query) {
      const { items, totalCount } = await listJobs(context, { ...query, sort: newestFirst });
      return { items: items.map(toJob), totalCount, limit: query.limit, offset: query.offset };
    },
    jobLog: async (id, page) => toJobLog(await readJobLog(context, id, page), page),
    log: (query) => readLog(context, query),
    close: () => store.close(),
  };
}

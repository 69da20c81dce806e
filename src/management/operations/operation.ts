import { type BuiltInRole, hasRole, type User } from '../../access/rule.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Problem } from '../../source/problem.ts';
import type { Store } from '../../store/store.ts';
import { DataError } from '../../values/data-error.ts';
import type { ApiLog } from '../api-log.ts';
import type { RequestMetrics } from '../request-metrics.ts';

/** What belongs to the server, and not to one revision. */
export interface ServerState {
  /** Those of the files on disk, which may be newer than the revision that runs. */
  problems(): readonly Problem[];
  isReady(): boolean;
  metrics: RequestMetrics;
  apiLog: ApiLog;
}

/** Who asks, and of what. An operation that names only a part of it also works where no server runs. */
export interface Context {
  user: User | null;
  runtime: Runtime;
  server: ServerState;
  store: Store;
}

/** Something that an operator can see or do. It checks the role itself, so no way of reaching it can forget to. */
export function operation<Given extends Pick<Context, 'user'>, Rest extends unknown[], Result>(
  role: BuiltInRole,
  work: (context: Given, ...rest: Rest) => Result,
): typeof work & { role: BuiltInRole } {
  const checked: typeof work = (context, ...rest) => {
    if (!hasRole(context.user, role)) throw new DataError('forbidden', `this needs the role ${role}`, { status: 403 });
    return work(context, ...rest);
  };
  return Object.assign(checked, { role });
}

export function notFound(message: string): DataError {
  return new DataError('notFound', message, { status: 404 });
}

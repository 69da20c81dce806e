import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server as HttpServer } from 'node:http';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { problem } from '../apis/problem-document.ts';
import type { Clock } from '../automations/clock.ts';
import { ApiLog } from '../management/api-log.ts';
import { RequestMetrics } from '../management/request-metrics.ts';
import { scan } from '../project/scan.ts';
import { announce } from '../runtime/local-server.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { urlOf } from '../runtime/services.ts';
import type { Environment } from '../runtime/settings.ts';
import type { Problem } from '../source/problem.ts';
import { StoreRefusal } from '../store/open.ts';
import { messageOf, reasonOf } from '../values/data-error.ts';
import { makeApp } from './app.ts';
import { Keeper } from './keeper.ts';
import type { ServerLog } from './log.ts';
import { Reconciler } from './reconciler.ts';
import { Traffic } from './traffic.ts';
import { atEndOfTurn } from './turn.ts';
import { Watcher } from './watch.ts';

export interface ServerOptions {
  directory: string;
  environment?: string | undefined;
  variables: Environment;
  host?: string | undefined;
  port?: number | undefined;
  log: ServerLog;
  /** The time as triggers see it, if not the system's. */
  clock?: Clock;
}

export interface Server {
  url: string;
  reconciler: Reconciler;
  /** Goes unready, finishes what is under way within the grace, and closes. */
  stop(grace?: number): Promise<void>;
}

/** Why a server did not start. */
export class StartError extends Error {
  readonly problems: readonly Problem[];

  constructor(message: string, problems: readonly Problem[] = []) {
    super(message);
    this.problems = problems;
  }
}

/** With closing the store and the log, the process is gone within 25 s. */
const GRACE = 24_000;
/** Stopping the jobs that are still running takes up to this long. */
const HAND_BACK = 3000;
/** Longer than the 60 s for which load balancers reuse a connection, so that they never use one as it closes. */
const KEEP_ALIVE = 65_000;

export async function startServer({
  directory,
  environment,
  variables,
  log,
  clock,
  ...address
}: ServerOptions): Promise<Server> {
  const reconciler = new Reconciler(environment, variables, log);
  const snapshot = scan(directory);
  const sound = reconciler.consider(snapshot, true);
  const storeFolder = resolve(snapshot.root, reconciler.store);
  const self = { url: '', secret: randomBytes(32).toString('base64url') };
  const keeper = new Keeper(storeFolder, variables, log, () => ({ storeFolder, environment, self }), clock);
  // The store opens while the server starts to listen. One that is only away leaves the endpoints that need none.
  const opening = sound || existsSync(storeFolder) ? keeper.store.open().then(() => {}, refusalOf) : undefined;
  const refuse = async (error: StartError) => {
    const refusal = await opening;
    await keeper.store.close();
    return refusal ?? error;
  };

  const last = sound || !opening ? undefined : await keeper.lastGood(snapshot.root).catch(() => undefined);
  const candidate = sound ?? (last && reconciler.fallBack(last.snapshot, last.config));
  if (!candidate)
    throw await refuse(new StartError('the project has errors, so nothing is served', reconciler.problems));
  log.problems(reconciler.problems);
  if (!sound) log.write('error', `the project has errors; serving the last good revision, ${candidate.revision.id}`);

  const traffic = new Traffic();
  const state = {
    problems: () => reconciler.problems,
    isReady: () => !traffic.isDraining,
    metrics: new RequestMetrics(),
    apiLog: new ApiLog(storeFolder),
  };
  const listener = getRequestListener(makeApp(reconciler, traffic, log, state), {
    errorHandler: unreadableRequest,
  });
  // A large upload may take any time, as long as it keeps coming.
  const http = createServer(
    { requestTimeout: 0, keepAliveTimeout: KEEP_ALIVE, connectionsCheckingInterval: 1000 },
    // A request with a body waits for that anyway, and its answer then leaves in a burst.
    (incoming, outgoing) =>
      incoming.method === 'GET' ? atEndOfTurn(() => listener(incoming, outgoing)) : listener(incoming, outgoing),
  );
  traffic.watch(http);
  const { host, port } = candidate.settings.server;
  self.url = await listen(http, address.host ?? host, address.port ?? port).catch(async (error) =>
    Promise.reject(await refuse(error)),
  );
  reconciler.start(candidate, self, keeper);

  const refusal = await opening;
  if (refusal) {
    http.close().closeAllConnections();
    throw refusal;
  }
  const retract = announce(storeFolder, self);
  log.copyTo(state.apiLog);

  let followed: Runtime | undefined;
  function follow(): void {
    const { runtime, configText } = reconciler;
    keeper.follow(runtime);
    if (configText !== undefined) keeper.keepConfig(configText);
    traffic.patience = http.headersTimeout = runtime.settings.limits.stalledClient;
    if (runtime !== followed) state.metrics.retain(runtime.revision.apis.values());
    followed = runtime;
  }
  follow();
  const watcher = new Watcher(
    directory,
    snapshot,
    (next, changed) => {
      reconciler.follow(next, changed);
      follow();
    },
    (error) => log.write('error', `the project could not be reloaded: ${messageOf(error)}`),
  );

  async function stop(grace = GRACE): Promise<void> {
    const end = Date.now() + grace;
    const drained = traffic.drain();
    const cutOff = setTimeout(() => http.closeAllConnections(), grace);
    // A request that waits for a job needs the engines, and a job may call this server.
    const lastCall = sleep(Math.max(0, grace - HAND_BACK), undefined, { ref: false });
    await Promise.all([watcher.close(), keeper.conductor.stopWatching(), Promise.race([drained, lastCall])]);
    await keeper.jobs.stop(Math.max(0, end - HAND_BACK - Date.now()));
    await keeper.conductor.runs.stop();
    const sweep = setInterval(() => http.closeIdleConnections(), 20);
    await once(http.close(), 'close');
    clearInterval(sweep);
    clearTimeout(cutOff);
    retract();
    log.flush();
    await Promise.all([keeper.store.close(), state.apiLog.close(), reconciler.close()]);
  }
  let stopping: Promise<void> | undefined;
  return { url: self.url, reconciler, stop: (grace) => (stopping ??= stop(grace)) };
}

function refusalOf(error: unknown): StartError | undefined {
  return error instanceof StoreRefusal ? new StartError(error.message) : undefined;
}

async function listen(http: HttpServer, host: string, port: number): Promise<string> {
  try {
    await once(http.listen(port, host), 'listening');
  } catch (error) {
    throw new StartError(`cannot listen on ${host}:${port}: ${reasonOf(error)}; choose with --host and --port`);
  }
  const address = http.address();
  return urlOf(host, typeof address === 'object' && address ? address.port : port);
}

function unreadableRequest(): Response {
  const { status, headers, body } = problem(400, 'the URL or the Host header is not valid');
  return new Response(String(body), { status, headers });
}

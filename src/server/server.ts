import { once } from 'node:events';
import { createServer, type Server as HttpServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { problem } from '../apis/problem-document.ts';
import { scan } from '../project/scan.ts';
import { urlOf } from '../runtime/services.ts';
import type { Environment } from '../runtime/settings.ts';
import type { Problem } from '../source/problem.ts';
import { messageOf, reasonOf } from '../values/data-error.ts';
import { makeApp } from './app.ts';
import type { ServerLog } from './log.ts';
import { Reconciler } from './reconciler.ts';
import { Traffic } from './traffic.ts';
import { Watcher } from './watch.ts';

export interface ServerOptions {
  directory: string;
  environment?: string | undefined;
  variables: Environment;
  host?: string | undefined;
  port?: number | undefined;
  log: ServerLog;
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

const GRACE = 25_000;
/** Longer than the 60 s for which load balancers reuse a connection, so that they never use one as it closes. */
const KEEP_ALIVE = 65_000;

export async function startServer({
  directory,
  environment,
  variables,
  log,
  ...address
}: ServerOptions): Promise<Server> {
  const reconciler = new Reconciler(environment, variables, log);
  const snapshot = scan(directory);
  const candidate = reconciler.consider(snapshot, true);
  if (!candidate) throw new StartError('the project has errors, so nothing is served', reconciler.problems);
  log.problems(reconciler.problems);

  const traffic = new Traffic();
  const listener = getRequestListener(makeApp(reconciler, traffic, log).fetch, { errorHandler: unreadableRequest });
  // A large upload may take any time, as long as it keeps coming.
  const http = createServer(
    { requestTimeout: 0, keepAliveTimeout: KEEP_ALIVE, connectionsCheckingInterval: 1000 },
    listener,
  );
  traffic.watch(http);
  const { server: configured } = candidate.settings;
  const url = await listen(http, address.host ?? configured.host, address.port ?? configured.port);
  reconciler.start(candidate, url);

  const applyLimits = () => {
    traffic.patience = http.headersTimeout = reconciler.runtime.settings.limits.stalledClient;
  };
  applyLimits();
  const watcher = new Watcher(
    directory,
    snapshot,
    (next, changed) => {
      reconciler.follow(next, changed);
      applyLimits();
    },
    (error) => log.write('error', `the project could not be reloaded: ${messageOf(error)}`),
  );

  async function stop(grace = GRACE): Promise<void> {
    const drained = traffic.drain();
    const cutOff = setTimeout(() => http.closeAllConnections(), grace);
    await Promise.all([watcher.close(), drained]);
    const sweep = setInterval(() => http.closeIdleConnections(), 20);
    await once(http.close(), 'close');
    clearInterval(sweep);
    clearTimeout(cutOff);
  }
  return { url, reconciler, stop };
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

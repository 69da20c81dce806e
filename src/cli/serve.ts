import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import boom from 'sonic-boom';
import type { Revision } from '../project/revision.ts';
import { ServerLog, type Sink } from '../server/log.ts';
import { StartError, startServer } from '../server/server.ts';
import { Failure, type Globals } from './command.ts';
import { projectDirectory } from './project.ts';

/** If nobody reads the log, this much is kept for them, and the rest dropped. It never holds up a request. */
const UNREAD_LOG = 16 * 2 ** 20;
const LISTED_ENDPOINTS = 20;

export async function serve(options: Globals & { port?: number; host?: string }): Promise<void> {
  const { stderr } = process;
  const sink = new boom.SonicBoom({
    fd: stderr.fd,
    maxLength: UNREAD_LOG,
    maxWrite: 2 ** 21,
    contentMode: 'buffer',
  }).on('error', () => {});
  const isForPeople = stderr.isTTY && !options.json;
  // Its types know only text, though in this mode it takes only bytes.
  const log = new ServerLog(sink as unknown as Sink, { isForPeople, hasColours: isForPeople && stderr.hasColors() });
  const flush = () => {
    log.flush();
    sink.end();
    return Promise.race([once(sink, 'finish').catch(() => {}), sleep(1000, undefined, { ref: false })]);
  };
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));

  const { host, port, env: environment } = options;
  const server = await startServer({
    directory: projectDirectory(options),
    environment,
    variables: process.env,
    host,
    port,
    log,
  }).catch(async (error) => {
    await flush();
    throw error instanceof StartError ? new Failure(error.message, error) : error;
  });
  const { revision } = server.reconciler.runtime;
  log.write('info', `serving revision ${revision.id} at ${server.url}`, { url: server.url, revision: revision.id });
  log.show(overview(revision, server.url));
  log.flush();

  await signalled;
  process.once('SIGINT', () => process.exit(130));
  log.write('info', 'stopping, once the requests under way are answered');
  await server.stop();
  await flush();
  process.exit(0);
}

function overview({ apis }: Revision, url: string): string[] {
  const endpoints = [...apis.values()].flatMap((api) => api.endpoints);
  const lines = endpoints.slice(0, LISTED_ENDPOINTS).map(({ method, namespace, path, settings }) => {
    return `${method.padEnd(6)} ${url}/api/${namespace}${path}${settings.security === 'public' ? '' : '  (needs a credential)'}`;
  });
  if (endpoints.length > LISTED_ENDPOINTS)
    lines.push(`and ${endpoints.length - LISTED_ENDPOINTS} more; "millrace status" lists them all`);
  const [first] = apis.keys();
  return first === undefined
    ? ['no APIs yet; add one as apis/<name>.yaml']
    : [...lines, `docs   ${url}/docs/${apis.size === 1 ? first : '<namespace>'}`];
}

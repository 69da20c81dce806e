import type { Log, Services } from '../pipeline/services.ts';
import type { Settings } from '../project/config-spec.ts';
import type { Revision } from '../project/revision.ts';
import type { Connections } from './connections.ts';
import { projectFiles } from './folders.ts';

export function urlOf(host: string, port: number): string {
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${name}:${port}`;
}

/** What the runs of one revision are given. `listening` is where the server listens, if one does. */
export function makeServices(
  revision: Revision,
  settings: Settings,
  log: Log,
  connections: Connections,
  listening?: string,
): Services {
  const { server, limits, vars } = settings;
  return {
    files: projectFiles(revision, settings),
    log,
    clock: Date.now,
    limits,
    vars,
    server: { url: server.url ?? listening ?? urlOf(server.host, server.port) },
    connect: (name, kinds) => connections.lease(name, kinds, settings),
    workspace: (name) => revision.workspaces.get(name),
  };
}

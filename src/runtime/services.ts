import { splitPath } from '../pipeline/files.ts';
import type { Log, Services } from '../pipeline/services.ts';
import type { Settings } from '../project/config-spec.ts';
import type { Revision } from '../project/revision.ts';
import { DataError } from '../values/data-error.ts';
import { withBuckets } from './buckets.ts';
import type { ConnectionSource, Connections } from './connections.ts';
import { projectFiles } from './files.ts';
import { projectFolders } from './folders.ts';
import { type SelfAccess, selfToken } from './local-server.ts';
import { scriptProcesses } from './scripts.ts';

export function urlOf(host: string, port: number): string {
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${name}:${port}`;
}

/** What the runs of one revision are given. Connections that it does not have close once no run holds them. */
export function makeServices(
  revision: Revision,
  settings: Settings,
  log: Log,
  connections: Connections,
  self?: SelfAccess,
): Services {
  const { server, limits, vars } = settings;
  const folders = projectFolders(revision, settings);
  const source: ConnectionSource = {
    connections: settings.connections,
    context: {
      limits,
      locate(path) {
        if (splitPath(path).folder !== 'resources') return { location: folders.locate(path), isReadOnly: false };
        const file = revision.files.get(path);
        if (!file) throw new DataError('notFound', `${path}: there is no such file`);
        return { location: file.location, isReadOnly: true, version: file.version };
      },
      self(role) {
        if (!self) throw new DataError('unavailable', 'no server runs this project; start one with "millrace serve"');
        return { url: self.url, token: selfToken(self, role) };
      },
    },
  };
  connections.retain(source);
  return {
    files: withBuckets(projectFiles(revision, folders), connections, source),
    log,
    clock: Date.now,
    limits,
    vars,
    server: { url: server.url ?? self?.url ?? urlOf(server.host, server.port) },
    scripts: scriptProcesses(revision.root),
    connect: (name, kinds) => connections.lease(name, kinds, source),
    workspace: (name) => revision.workspaces.get(name),
  };
}

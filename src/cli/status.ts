import type { Security } from '../access/spec.ts';
import { lastChanges } from '../project/last-change.ts';
import { Loader } from '../project/load.ts';
import { scan } from '../project/scan.ts';
import { type ApiFilter, type ApiReport, reportApi, selectApis, unusedWorkspaces } from '../project/status.ts';
import { formatProblem, isError } from '../source/problem.ts';
import { aligned, counted, type Globals, print, tell } from './command.ts';
import { projectDirectory } from './project.ts';

export async function status(options: Globals & ApiFilter): Promise<void> {
  const snapshot = scan(projectDirectory(options));
  const { revision, parts, problems } = new Loader(options.env).load(snapshot);
  const selected = selectApis(parts.apis.values(), options);
  const changes = await lastChanges(snapshot, selected);
  const apis = selected.map((api) => reportApi(api, changes));
  // A file that cannot be read may use any workspace, and a wrong list invites deleting one.
  const unused = revision ? unusedWorkspaces(revision) : null;
  const errors = problems.filter(isError);

  if (options.json) print(JSON.stringify({ ok: errors.length === 0, apis, unused, problems }, null, 2));
  else {
    const none = parts.apis.size === 0 ? 'No APIs' : 'No API matches';
    print([...(apis.length > 0 ? apis.map(describeApi) : [none]), describeUnused(unused)].join('\n\n'));
  }
  if (errors.length === 0) return;
  tell([...errors.map(formatProblem), counted(errors.length, 'error')].join('\n'));
  process.exitCode = 1;
}

function describeApi({ title, version, namespace, owner, endpoints }: ApiReport): string {
  const heading = `${title} ${version} (/api/${namespace})${owner === null ? '' : `, owned by ${owner}`}`;
  if (endpoints.length === 0) return `${oneLine(heading)}\n  no endpoints`;
  const rows = endpoints.map(({ endpoint, status, workspace, security, tags, changed }) => [
    endpoint,
    status,
    workspace ?? '-',
    describeSecurity(security),
    tags.join(', ') || '-',
    changed?.slice(0, 'YYYY-MM-DD'.length) ?? '-',
  ]);
  const titles = ['ENDPOINT', 'STATUS', 'WORKSPACE', 'SECURITY', 'TAGS', 'CHANGED'];
  return [oneLine(heading), ...aligned([titles, ...rows.map((row) => row.map(oneLine))])].join('\n  ');
}

const oneLine = (text: string) => text.replace(/\p{Cc}+/gu, ' ');

function describeSecurity(security: Security): string {
  if (typeof security === 'string') return security;
  const lists = Object.entries({ roles: security.roles, users: security.users });
  return lists.flatMap(([kind, names]) => (names?.length ? `${kind}: ${names.join(', ')}` : [])).join('; ');
}

function describeUnused(unused: readonly string[] | null): string {
  if (unused === null) return 'Unused workspaces: not known while the project has errors';
  return unused.length === 0 ? 'Unused workspaces: none' : ['Unused workspaces:', ...unused].join('\n  ');
}

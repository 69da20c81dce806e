import { statSync } from 'node:fs';
import { type Revision, workspaceName } from '../../project/revision.ts';
import { suggest, unknown } from '../../source/suggest.ts';
import type { WorkspaceTotals } from '../../store/store.ts';
import { DataError } from '../../values/data-error.ts';
import type { Workspace } from '../../workspaces/link.ts';
import { type Context, notFound, operation } from './operation.ts';

export interface Repository {
  name: string;
  workspaceCount: number;
}

export interface WorkspaceView {
  repository: string;
  /** Within its repository. */
  name: string;
  workspace: Workspace;
  /** `undefined` if the history holds no run of it. */
  totals: WorkspaceTotals | undefined;
  savedAt: number | null;
}

const repositoryOf = (name: string) => name.slice(0, name.indexOf('/'));
const holds = (field = '', part = '') => field.toLowerCase().includes(part.toLowerCase());

function repositories({ workspaces }: Revision): Repository[] {
  const counts = new Map<string, number>();
  for (const name of [...workspaces.keys()].map(repositoryOf).sort()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, workspaceCount]) => ({ name, workspaceCount }));
}

export function findWorkspace(revision: Revision, repository: string, name: string): Workspace {
  const whole = `${repository}/${name}`;
  const workspace = revision.workspaces.get(whole);
  if (workspace) return workspace;
  const known = repositories(revision).map((each) => each.name);
  const fault = known.includes(repository)
    ? { field: 'workspace', message: `is not a known workspace${suggest(whole, revision.workspaces.keys())}` }
    : { field: 'repository', message: `is not a known repository${suggest(repository, known)}` };
  throw new DataError('notFound', unknown('workspace', whole, revision.workspaces.keys()), {
    status: 404,
    errors: [fault],
  });
}

export const listRepositories = operation('viewer', ({ runtime }: Context, text?: string) =>
  repositories(runtime.revision).filter(({ name }) => holds(name, text)),
);

export const showRepository = operation('viewer', ({ runtime }: Context, name: string) => {
  const all = new Map(repositories(runtime.revision).map((repository) => [repository.name, repository]));
  const found = all.get(name);
  if (!found) throw notFound(unknown('repository', name, all.keys()));
  return found;
});

/** `text` is a part of the name, title or description, in any letter case. */
export const listWorkspaces = operation(
  'viewer',
  async (context: Context, { repository, text }: { repository?: string; text?: string }) => {
    const selected = [...context.runtime.revision.workspaces.values()]
      .filter(({ name }) => repository === undefined || repositoryOf(name) === repository)
      .filter(({ name, title, description }) => [name, title, description].some((field) => holds(field, text)))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    return selected.map(await viewer(context));
  },
);

export const showWorkspace = operation('viewer', async (context: Context, repository: string, name: string) => {
  const workspace = findWorkspace(context.runtime.revision, repository, workspaceName(name));
  return (await viewer(context))(workspace);
});

async function viewer({ runtime, store }: Context): Promise<(workspace: Workspace) => WorkspaceView> {
  const totals = new Map((await store.totals()).map((sums) => [`${sums.repository}/${sums.workspace}`, sums]));
  return (workspace) => {
    const repository = repositoryOf(workspace.name);
    const location = runtime.revision.files.get(workspace.file)?.location;
    const stats = location === undefined ? undefined : statSync(location, { throwIfNoEntry: false });
    return {
      repository,
      name: workspace.name.slice(repository.length + 1),
      workspace,
      totals: totals.get(workspace.name),
      savedAt: stats?.mtimeMs ?? null,
    };
  };
}
